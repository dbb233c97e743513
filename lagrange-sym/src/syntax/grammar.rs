//! The code that is generated from `tokens.pest`. It stands alone, as editors confuse its rules with functions beside it.

#[derive(pest_derive::Parser)]
#[grammar = "syntax/tokens.pest"]
pub struct Grammar;
