//! No file of tables panics. The first byte chooses its format.
#![no_main]

use std::io;
use std::path::Path;

use spellwright::{Files, Interpreter};
use spellwright_fuzz::run;

struct OneFile(Vec<u8>);

impl Files for OneFile {
    fn read(&self, _path: &Path, _most: usize) -> io::Result<Vec<u8>> {
        Ok(self.0.clone())
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((format, contents)) = bytes.split_first() else { return };
    let extension = ["md", "csv", "txt", "json"][usize::from(format % 4)];
    run(&mut Interpreter::builder().seed(1).files(OneFile(contents.to_vec())).build(), &format!("import a.{extension}"));
});
