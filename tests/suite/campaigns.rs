//! The campaigns.
