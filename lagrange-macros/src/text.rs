//! The macro's tokens as text for the one parser, with a way back from the text to the tokens.

use lagrange_sym::syntax::{QUOTE_END, QUOTE_START};
use lagrange_sym::{Sources, Span};
use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};
use quote::quote_spanned;
use std::ops::Range;

struct Piece {
    bytes: Range<usize>,
    span: proc_macro2::Span,
    /// Whether it is a string literal, which no error can point into.
    quoted: bool,
}

#[derive(Default)]
pub struct Text {
    pub text: String,
    pieces: Vec<Piece>,
    /// The file name of the first `include`.
    include: Option<proc_macro2::Span>,
    joint: bool,
}

/// The `[doc = "…"]` that follows the `#` of a `///` comment.
fn is_doc_comment(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Group(group) if group.stream().into_iter().next().is_some_and(|first| first.to_string() == "doc"))
}

impl Text {
    pub fn new(tokens: TokenStream) -> syn::Result<Text> {
        let mut text = Text::default();
        text.tokens(tokens, 0)?;
        Ok(text)
    }

    fn push(&mut self, written: &str, span: proc_macro2::Span, quoted: bool) {
        // Spaces matter: `p^2/2m` is ambiguous, and `1/2 m` is not.
        let touches = self.pieces.last().is_some_and(|last| {
            let (end, start) = (last.span.unwrap().end(), span.unwrap().start());
            (end.line(), end.column()) == (start.line(), start.column())
        });
        if !self.pieces.is_empty() && !std::mem::take(&mut self.joint) && !touches {
            self.text.push(' ');
        }
        self.pieces.push(Piece { bytes: self.text.len()..self.text.len() + written.len(), span, quoted });
        self.text += written;
    }

    fn tokens(&mut self, tokens: TokenStream, depth: usize) -> syn::Result<()> {
        let mut tokens = tokens.into_iter().peekable();
        while let Some(token) = tokens.next() {
            let is = |next: &TokenTree, text: &str| !matches!(next, TokenTree::Group(_)) && next.to_string() == text;
            match token {
                TokenTree::Punct(punct) if punct.as_char() == '#' && tokens.next_if(is_doc_comment).is_some() => {}
                TokenTree::Punct(punct)
                    if punct.as_char() == ':' && tokens.peek().is_some_and(|next| is(next, ":")) =>
                {
                    return Err(syn::Error::new(
                        punct.span(),
                        "a model has no Rust paths; write `cos(x)` and `pi`, or bind the value with `let` first",
                    ));
                }
                TokenTree::Ident(ident) if ident == "as" && tokens.peek().is_some_and(|next| is(next, "f64")) => {
                    return Err(syn::Error::new(
                        ident.span(),
                        "a model has no casts; bind the value as an `f64` with `let` first",
                    ));
                }
                TokenTree::Group(group) if depth > lagrange_sym::limits::NESTING => {
                    return Err(syn::Error::new(
                        group.span_open(),
                        format!("brackets are nested past the limit of {}", depth - 1),
                    ));
                }
                // What a `macro_rules!` passed on as one expression stays whole.
                TokenTree::Group(group)
                    if group.delimiter() == Delimiter::None && group.stream().into_iter().count() < 2 =>
                {
                    self.tokens(group.stream(), depth + 1)?;
                }
                TokenTree::Group(group) => {
                    let (open, close) = match group.delimiter() {
                        Delimiter::Brace => ("{", "}"),
                        Delimiter::Bracket => ("[", "]"),
                        Delimiter::Parenthesis | Delimiter::None => ("(", ")"),
                    };
                    self.push(open, group.span_open(), false);
                    self.tokens(group.stream(), depth + 1)?;
                    self.push(close, group.span_close(), false);
                }
                TokenTree::Ident(ident) => self.push(ident.to_string().trim_start_matches("r#"), ident.span(), false),
                TokenTree::Punct(punct) if punct.as_char() == '#' => {
                    return Err(syn::Error::new(
                        punct.span(),
                        "in the macro a comment starts with `//`, and attributes go before `struct`",
                    ));
                }
                TokenTree::Punct(punct) => {
                    self.push(&punct.to_string(), punct.span(), false);
                    self.joint = punct.spacing() == Spacing::Joint;
                }
                TokenTree::Literal(literal) => match syn::Lit::new(literal.clone()) {
                    syn::Lit::Str(string) if self.text.ends_with("include") => {
                        self.include.get_or_insert(literal.span());
                        self.push(&format!("\"{}\"", string.value()), literal.span(), false);
                    }
                    syn::Lit::Str(string) => {
                        let end_of_comment = if string.value().contains(['#', '\n']) || string.value().contains("//") {
                            "\n"
                        } else {
                            ""
                        };
                        self.push(
                            &format!("{QUOTE_START}{}{end_of_comment}{QUOTE_END}", string.value()),
                            literal.span(),
                            true,
                        );
                    }
                    _ => {
                        self.push(&literal.to_string().trim_end_matches("f64").replace('_', ""), literal.span(), false)
                    }
                },
            }
        }
        Ok(())
    }

    fn pieces(&self, span: Span) -> impl DoubleEndedIterator<Item = &Piece> + Clone {
        let (start, end) = (span.start as usize, span.end.max(span.start + 1) as usize);
        self.pieces.iter().filter(move |piece| span.file == 0 && piece.bytes.start < end && piece.bytes.end > start)
    }

    /// The token at which a span starts, or else the `include` that brought it.
    pub fn token(&self, span: Span) -> proc_macro2::Span {
        self.pieces(span).next().map(|piece| piece.span).or(self.include).unwrap_or_else(proc_macro2::Span::call_site)
    }

    /// An error on the user's tokens. A place in a string literal or a file is quoted.
    pub fn error(&self, span: Option<Span>, message: &str, sources: &Sources) -> syn::Error {
        let Some(span) = span else { return syn::Error::new(proc_macro2::Span::call_site(), message) };
        let first = self.token(span);
        let last = self.pieces(span).next_back().map_or(first, |piece| piece.span);
        let message = match self.pieces(span).next() {
            None if span.file > 0 => format!("{message}\n{}", sources.place(span)),
            Some(piece) if piece.quoted && span.end as usize <= piece.bytes.end => {
                let (mut literal, inner) = (
                    Sources::default(),
                    piece.bytes.start + QUOTE_START.len_utf8()..piece.bytes.end - QUOTE_END.len_utf8(),
                );
                let within = |offset: u32| ((offset as usize).clamp(inner.start, inner.end) - inner.start) as u32;
                let file = literal.add("", &self.text[inner.clone()], None);
                let place = literal.place(Span { file, start: within(span.start), end: within(span.end) });
                format!("{message}\n  {}\n  {}", place.text, place.marks())
            }
            _ => message.into(),
        };
        syn::Error::new_spanned(
            [quote_spanned!(first=> _), quote_spanned!(last=> _)].into_iter().collect::<TokenStream>(),
            message,
        )
    }
}
