//! Every integration test, in one binary so that it is linked once.

mod campaigns;
mod docs;
mod games;
mod prompt;
mod support;
