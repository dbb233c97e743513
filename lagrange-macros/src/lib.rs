//! The macro `lagrangian!`: `text` turns its tokens into the model language, unless they are `rust`. `expand` turns
//! the model into a system, and `native` writes the hot tapes as Rust.
//!
//! This crate is internal and changes without notice. The stable entrance is the crate `lagrangian`.

mod expand;
mod native;
mod rust;
mod text;

/// What `lagrangian::lagrangian!` calls, with its own crate's path before the model.
#[proc_macro]
pub fn lagrangian(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    expand::expand(input.into()).into()
}
