//! From text to a syntax tree and back, in these stages:
//!
//! 1. `lexer` cuts the text into tokens by its `grammar`, with its words as `letters` and its `brackets` paired. `latex`
//!    turns LaTeX and its `rows` into the same tokens.
//! 2. `rates` rewrites Leibniz's `dx/dt`, and `pasted` what other programs write.
//! 3. `statement`, `claims`, `expression`, `calls`, `arguments` and `derivatives` parse. They do so three times: cutting `words` such
//!    as `mgr` takes the model's `names`, reading `F(x)` takes their `dependence`, and both may come later in the text.
//!    `conjugates` tells which names are momenta.
//!    `doubts` and `shapes` stop what is likely to be misread, and `recovery` goes on after an error.
//!    `added` reads claims that come apart from their model, and `printed` what only a document may leave unsaid.
//! 4. `reader` runs all this over a text, what it includes and what is added to it. `loading` finds the texts, and
//!    `urdf` writes a robot's file as one.
//!
//! `notation` writes a tree as text again.

mod added;
mod arguments;
pub mod ast;
mod brackets;
mod calls;
mod claims;
mod clauses;
mod conditions;
pub mod conjugates;
pub(crate) mod dependence;
mod derivatives;
mod doubts;
mod expression;
mod grammar;
pub mod greek;
mod latex;
pub(crate) mod letters;
pub(crate) mod lexer;
mod loading;
pub mod names;
mod notation;
pub(crate) mod parser;
mod pasted;
mod printed;
mod rates;
mod reader;
mod recovery;
mod rows;
mod shapes;
mod statement;
pub(crate) mod token;
pub mod urdf;
mod words;

pub use added::take_claims;
pub use lexer::{QUOTE_END, QUOTE_START};
pub use loading::{Files, Loaded, Loader, read_limited};
pub use notation::{Notation, Writer, latex_name};
pub use reader::{Addition, Origin, Syntax, Texts, ascii_name, is_plain_name, read};
pub use statement::is_keyword;
