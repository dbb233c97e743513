//! From text to a syntax tree and back, in these stages:
//!
//! 1. `lexer` cuts the text into tokens by its `grammar`, with its words as `letters` and its `brackets` paired. `latex`
//!    turns LaTeX and its `rows` into the same tokens.
//! 2. `rates` rewrites Leibniz's `dx/dt`, and `pasted` what other programs write.
//! 3. `statement`, `expression`, `calls`, `arguments` and `derivatives` parse. They do so three times: cutting `words` such
//!    as `mgr` takes the model's `names`, reading `F(x)` takes their `dependence`, and both may come later in the text.
//!    `doubts` and `shapes` stop what is likely to be misread, and `recovery` goes on after an error.
//! 4. `reader` runs all this over a file and what it includes.
//!
//! `notation` writes a tree as text again.

mod arguments;
pub mod ast;
mod brackets;
mod calls;
mod dependence;
mod derivatives;
mod doubts;
mod expression;
mod grammar;
pub mod greek;
mod latex;
mod letters;
mod lexer;
pub mod names;
mod notation;
mod parser;
mod pasted;
mod rates;
mod reader;
mod recovery;
mod rows;
mod shapes;
mod statement;
mod token;
mod words;

pub use lexer::{QUOTE_END, QUOTE_START};
pub use notation::{Notation, latex_name};
pub use reader::{Origin, Syntax, ascii_name, decode, read, read_limited};
