"""Times the fight of `rules/skirmish.rules`, written directly in Python.

The rules are from the SRD 5.1, CC BY 4.0.

Usage: skirmish.py FIGHTS
"""

import json
import math
import random
import sys
import time
from dataclasses import dataclass

HEROES, MONSTERS = 0, 1
SPELL_ROUNDS = 10
# Both casters have a mind of 16.
CASTING_BONUS = 3
PROFICIENCY = 2


@dataclass
class Creature:
    side: int
    role: str
    strength: int
    dexterity: int
    armour: int
    hit_points: int
    damage_dice: list[int]
    finesse: bool = False
    slots: int = 0
    rounds_asleep: int = 0
    rounds_blessed: int = 0


def roll(count: int, sides: int) -> int:
    return sum(int(random.random() * sides) + 1 for _ in range(count))


def muster() -> list[Creature]:
    return [
        Creature(HEROES, "fighter", 3, 1, 18, 12, [8]),
        Creature(HEROES, "rogue", 0, 3, 14, 10, [8, 6], finesse=True),
        Creature(HEROES, "cleric", 2, 0, 18, 10, [6], slots=2),
        Creature(HEROES, "wizard", 0, 2, 12, 8, [6], slots=2),
    ] + [
        Creature(MONSTERS, "monster", -1, 2, 15, hit_points, [6], finesse=True)
        for hit_points in (8, 10, 10, 7, 9, 4)
    ]


def standing(creatures: list[Creature], side: int) -> list[Creature]:
    return [creature for creature in creatures if creature.side == side and creature.hit_points > 0]


def strike(attacker: Creature, target: Creature, to_hit: int, dice: list[int], plus: int) -> None:
    advantage = target.rounds_asleep > 0
    die = max(roll(1, 20), roll(1, 20)) if advantage else roll(1, 20)
    if die == 1 or die < 20 and die + to_hit + (roll(1, 4) if attacker.rounds_blessed else 0) < target.armour:
        return
    damage = sum(roll(1, sides) for sides in dice * (2 if die == 20 or advantage else 1)) + plus
    target.hit_points = max(0, target.hit_points - damage)
    target.rounds_asleep = 0


def cast_sleep(awake: list[Creature]) -> None:
    power = roll(5, 8)
    for foe in sorted(awake, key=lambda foe: foe.hit_points):
        if foe.hit_points <= power:
            power -= foe.hit_points
            foe.rounds_asleep = SPELL_ROUNDS


def act(actor: Creature, creatures: list[Creature]) -> None:
    foes = standing(creatures, 1 - actor.side)
    awake = [foe for foe in foes if not foe.rounds_asleep]
    targets = awake or foes
    target = targets[0] if actor.side == HEROES else random.choice(targets)
    if actor.role == "wizard":
        if actor.slots and len(awake) > 1:
            actor.slots -= 1
            cast_sleep(awake)
        else:
            strike(actor, target, CASTING_BONUS + PROFICIENCY, [10], 0)
    elif actor.role == "cleric" and actor.slots == 2:
        actor.slots -= 1
        for ally in standing(creatures, HEROES)[:3]:
            ally.rounds_blessed = SPELL_ROUNDS
    else:
        if actor.role == "cleric" and actor.slots:
            down = [ally for ally in creatures[:4] if ally.hit_points == 0]
            if down:
                actor.slots -= 1
                down[0].hit_points = roll(1, 4) + CASTING_BONUS
        ability = max(actor.strength, actor.dexterity) if actor.finesse else actor.strength
        strike(actor, target, ability + PROFICIENCY, actor.damage_dice, ability)


def heroes_win() -> bool:
    creatures = muster()
    order = sorted(creatures, key=lambda creature: -(roll(1, 20) + creature.dexterity))
    while True:
        for actor in order:
            if actor.hit_points > 0 and not actor.rounds_asleep:
                act(actor, creatures)
            if actor.rounds_asleep:
                actor.rounds_asleep -= 1
            if actor.rounds_blessed:
                actor.rounds_blessed -= 1
            if not standing(creatures, MONSTERS):
                return True
            if not standing(creatures, HEROES):
                return False


fights = int(sys.argv[1])
start = time.perf_counter()
share = sum(heroes_win() for _ in range(fights)) / fights
seconds = time.perf_counter() - start
sample = {"mean": share, "standard_error": math.sqrt(share * (1 - share) / fights)}
print(json.dumps({"seconds": seconds / fights, "answer": {"sampled": [sample]}}))
