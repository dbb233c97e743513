//! The macro `lagrangian!`: `text` turns its tokens into the model language, `expand` turns the model into a system,
//! and `native` writes the hot tapes as Rust.
//!
//! This crate is internal and changes without notice. The stable entrance is the crate `lagrangian`.

mod expand;
mod native;
mod text;

/// Derives a system's equations of motion while the crate compiles, and makes a `System` of them.
///
/// It takes the statements of the model language, separated by `,` or `;`, which is optional after a `{ … }` block.
/// Text that Rust's lexer refuses goes in a string literal, as in `V = "mgr cosθ"` or `T = r"$\frac m2 \dot x^2$"`, or
/// in a file: `include "models/hoop.lag"`, relative to the crate's manifest.
///
/// - As an **expression**, it captures each parameter without a default from the `f64` variables in scope.
/// - As an **item**, it starts with `struct Name;`, after any attributes and visibility. The struct has a public `f64`
///   field for each parameter. It is `Clone`, `Copy`, `Debug` and `PartialEq`, and `Default` where all have defaults.
///
/// A claim (`expect`) that is wrong or undecided is a compile error. One about a motion is left to
/// `System::check_motion_claims`. The front page of the crate `lagrangian` has an example of each form.
#[proc_macro]
pub fn lagrangian(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    expand::expand(input.into()).into()
}
