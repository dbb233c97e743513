//! The macro's tokens as text for the one parser, with a way back from the text to the tokens.

use lagrange_sym::syntax::{QUOTE_END, QUOTE_START};
use lagrange_sym::{Diagnostic, DiagnosticKind, Sources, Span};
use proc_macro2::{Delimiter, Literal, Spacing, TokenStream, TokenTree};
use quote::quote_spanned;
use std::ops::Range;

struct Piece {
    bytes: Range<usize>,
    span: proc_macro2::Span,
    /// Whether it is a string literal, which no error can point into.
    quoted: bool,
}

/// The lines and columns that a token covers.
pub type Extent = fn(proc_macro2::Span) -> Range<(usize, usize)>;

pub struct Text {
    pub text: String,
    pieces: Vec<Piece>,
    /// The file name of the first `include`.
    include: Option<proc_macro2::Span>,
    joint: bool,
    extent: Extent,
}

/// The `[doc = "…"]` that follows the `#` of a `///` comment.
fn is_doc_comment(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Group(group) if group.stream().into_iter().next().is_some_and(|first| first.to_string() == "doc"))
}

/// A literal as a file would have it: without Rust's underscores and type, but with a name that follows, as in `2m_a`.
fn without_rust(literal: &Literal, suffix: &str) -> String {
    let written = literal.to_string();
    let digits = written[..written.len() - suffix.len()].replace('_', "");
    if matches!(suffix, "f64" | "f32" | "usize" | "i32") { digits } else { digits + suffix }
}

impl Text {
    pub fn new(tokens: TokenStream, extent: Extent) -> syn::Result<Text> {
        let mut text = Text { text: String::new(), pieces: Vec::new(), include: None, joint: false, extent };
        text.tokens(tokens, 0)?;
        Ok(text)
    }

    fn push(&mut self, written: &str, span: proc_macro2::Span, quoted: bool) {
        // Spaces matter: `p^2/2m` is ambiguous, and `1/2 m` is not. An editor may give every token the same place.
        let touches = self.pieces.last().is_some_and(|last| {
            let (last, next) = ((self.extent)(last.span), (self.extent)(span));
            last.start < last.end && last.end == next.start
        });
        if !self.pieces.is_empty() && !std::mem::take(&mut self.joint) && !touches {
            self.text.push(' ');
        }
        self.pieces.push(Piece { bytes: self.text.len()..self.text.len() + written.len(), span, quoted });
        self.text += written;
    }

    fn expects_a_file(&self) -> bool {
        let mut last = self.pieces.iter().rev().map(|piece| &self.text[piece.bytes.clone()]);
        matches!([last.next(), last.next(), last.next()], [Some("include"), ..] | [Some("="), _, Some("table")])
    }

    fn tokens(&mut self, tokens: TokenStream, depth: usize) -> syn::Result<()> {
        let tokens: Vec<TokenTree> = tokens.into_iter().collect();
        let starts_doc = |at: usize| matches!(&tokens[at..], [TokenTree::Punct(hash), doc, ..] if hash.as_char() == '#' && is_doc_comment(doc));
        for (position, token) in tokens.iter().enumerate() {
            if starts_doc(position) || starts_doc(position.saturating_sub(1)) {
                continue;
            }
            if let Some(message) = crate::rust::objection(&tokens, position) {
                return Err(syn::Error::new(token.span(), message));
            }
            match token {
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
                TokenTree::Punct(punct) => {
                    self.push(&punct.to_string(), punct.span(), false);
                    self.joint = punct.spacing() == Spacing::Joint;
                }
                TokenTree::Literal(literal) => match syn::Lit::new(literal.clone()) {
                    syn::Lit::Str(string) if self.expects_a_file() => {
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
                    syn::Lit::Int(number) => self.push(&without_rust(literal, number.suffix()), literal.span(), false),
                    syn::Lit::Float(number) => {
                        self.push(&without_rust(literal, number.suffix()), literal.span(), false)
                    }
                    _ => self.push(&literal.to_string(), literal.span(), false),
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

    /// One error for each of the diagnostic's.
    pub fn errors(&self, diagnostic: &Diagnostic, sources: &Sources) -> syn::Error {
        let error = |Diagnostic { message, span, kind, .. }: &Diagnostic| match kind {
            DiagnosticKind::NotConst => {
                let message = format!(
                    "{message}\nthe macro cannot see the values of Rust's variables and constants; for a size that is chosen at run time, use `Model`"
                );
                self.error(*span, &message, sources)
            }
            _ => self.error(*span, message, sources),
        };
        let mut all = error(diagnostic);
        all.extend(diagnostic.others.iter().map(error));
        all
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
