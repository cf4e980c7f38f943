//! Every integration test, in one binary so that it is linked once.

mod campaigns;
mod dice;
mod docs;
mod errors;
mod games;
mod generated;
mod handouts;
mod layers;
mod library;
mod limits;
mod lines;
mod lists;
mod natural;
mod odds;
mod oracles;
mod prompt;
mod properties;
mod scripts;
mod support;
mod table_view;
mod tables;
mod undecided;
