// Times one command of a BCDice game, from its text to the text of its result.
// Usage: bcdice_command.js GAME COMMAND COUNT

const { DynamicLoader } = require("bcdice");

// The first batches run before the JIT compiler has settled.
const BATCHES = 10;
const [game, command, count] = process.argv.slice(2);

function secondsEach(system) {
  const start = performance.now();
  for (let done = 0; done < Number(count); done++) {
    if (!system.eval(command)?.text) throw new Error(`${game} has no command ${command}`);
  }
  return (performance.now() - start) / 1000 / Number(count);
}

new DynamicLoader().dynamicLoad(game).then((system) => {
  const seconds = Math.min(...Array.from({ length: BATCHES }, () => secondsEach(system)));
  console.log(JSON.stringify({ seconds, answer: "ran" }));
});
