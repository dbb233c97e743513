//! From text to a syntax tree and back, in these stages:
//!
//! 1. `lexer` cuts the text into tokens by `tokens.pest`, and `latex` turns LaTeX and its `rows` into the same tokens.
//! 2. `rates` rewrites Leibniz's `dx/dt`.
//! 3. `statement`, `expression` and `calls` parse. They do so twice, since reading `mgr cosθ` takes the model's `names`,
//!    and those may be declared later in the text. `doubts` stops what is likely to be misread.
//! 4. `reader` runs all this over a file and what it includes.
//!
//! `notation` writes a tree as text again.

pub mod ast;
mod calls;
mod doubts;
mod expression;
pub mod greek;
mod latex;
mod lexer;
pub mod names;
mod notation;
mod parser;
mod rates;
mod reader;
mod rows;
mod statement;
mod token;

pub use lexer::{QUOTE_END, QUOTE_START};
pub use notation::{Notation, latex_name};
pub use reader::{Origin, Syntax, ascii_name, decode, read, read_limited};
