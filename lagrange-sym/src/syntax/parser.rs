//! The parser's state, and its moves over the tokens.

use super::ast::Comparison;
use super::names::Names;
use super::token::{Bracket, Tok, Token, joined};
use crate::source::{exceed, refuse};
use crate::{Diagnostic, Result, Span, limits, syntax::rates};
use rustc_hash::FxHashSet;

/// What parsing learns beside the tree.
#[derive(Default)]
pub struct Findings {
    /// Names that stand under a time derivative by themselves.
    pub dotted: Vec<String>,
    /// Names that stand anywhere but before a bracket.
    pub used: FxHashSet<String>,
    /// Those of them that stand outside claims.
    pub in_model: FxHashSet<String>,
    pub before_bracket: Vec<BeforeBracket>,
    /// Names that are set in bold or with an arrow.
    pub vectors: Vec<(String, Span)>,
    pub warnings: Vec<Diagnostic>,
}

/// A name that may be a factor or a function.
pub struct BeforeBracket {
    pub name: String,
    pub span: Span,
    /// Whether the bracket holds one name alone, as is usual only for an argument.
    pub lone: bool,
}

pub struct Parser<'a> {
    /// The next token is the last; the first is [`Tok::End`] and is never taken.
    pub rest: Vec<Token>,
    /// The span of the token taken last.
    pub last: Span,
    pub text: &'a str,
    pub names: &'a Names,
    /// The first pass only collects names, and so leaves alone what it cannot judge without them.
    pub first_pass: bool,
    pub locals: Vec<String>,
    pub findings: &'a mut Findings,
    /// Whether `and` ends an expression here, and whether `|` does.
    pub in_condition: bool,
    pub in_bars: bool,
    pub in_claim: bool,
    pub in_start: bool,
    /// Whether the statement has had its `=`.
    pub after_equals: bool,
    /// A keyword that was read as a factor, and so may be where the next statement began.
    pub stray_keyword: Option<Span>,
    depth: usize,
}

impl<'a> Parser<'a> {
    pub fn new(
        tokens: &[Token],
        text: &'a str,
        names: &'a Names,
        first_pass: bool,
        findings: &'a mut Findings,
    ) -> Result<Self> {
        let mut rest = rates::rewrite(tokens, |name| names.knows(name) || first_pass && name == "dt")?;
        rest.reverse();
        let last = rest[0].span;
        let locals = Vec::new();
        Ok(Parser {
            rest,
            last,
            text,
            names,
            first_pass,
            locals,
            findings,
            in_condition: false,
            in_bars: false,
            in_claim: false,
            in_start: false,
            stray_keyword: None,
            after_equals: false,
            depth: 0,
        })
    }

    pub fn peek(&self) -> &Token {
        self.ahead(0)
    }

    pub fn ahead(&self, count: usize) -> &Token {
        &self.rest[self.rest.len().saturating_sub(count + 1)]
    }

    pub fn at(&self, tok: Tok) -> bool {
        self.peek().tok == tok
    }

    pub fn take(&mut self) -> Token {
        let token = self.rest.pop_if(|token| token.tok != Tok::End).unwrap_or_else(|| self.rest[0].clone());
        self.last = token.span;
        self.after_equals |= matches!(token.tok, Tok::Compare(_));
        token
    }

    pub fn eat(&mut self, tok: Tok) -> bool {
        self.at(tok) && self.take().tok != Tok::End
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        self.peek().is_word(word) && self.take().tok != Tok::End
    }

    pub fn written(&self, span: Span) -> &'a str {
        &self.text[span.start as usize..span.end as usize]
    }

    pub fn expected<T>(&self, what: &str) -> Result<T> {
        match self.peek() {
            Token { tok: Tok::End | Tok::Newline | Tok::Row | Tok::Close(Bracket::Hidden), .. } => {
                refuse!(self.last, "expected {what} after this")
            }
            token => refuse!(token.span, "expected {what}, found `{}`", self.written(token.span)),
        }
    }

    pub fn expect(&mut self, tok: Tok, what: &str) -> Result<()> {
        if self.eat(tok) { Ok(()) } else { self.expected(what) }
    }

    pub fn expect_equals(&mut self) -> Result<()> {
        self.expect(Tok::Compare(Comparison::Equal), "`=`")
    }

    /// Runs a part of the parser one level deeper, so that its recursion has a bound.
    pub fn nested<T>(&mut self, part: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        // The innermost name or number takes a level too.
        if self.depth > limits::NESTING {
            exceed!(self.peek().span, "this is nested past the limit of {}", limits::NESTING);
        }
        self.depth += 1;
        let result = part(self);
        self.depth -= 1;
        result
    }

    /// Replaces a word, if one is next, by the names in it.
    pub fn split_word(&mut self) -> Result<()> {
        let Some(word) = self.rest.pop_if(|token| matches!(token.tok, Tok::Word(_))) else { return Ok(()) };
        let Tok::Word(letters) = &word.tok else { return Ok(()) };
        let ends = match self.names.split(letters, word.latex, &self.locals) {
            Err(_) if self.first_pass => vec![letters.len()],
            ends => ends?,
        };
        if !self.first_pass {
            self.check_split(&word, letters, &ends)?;
        }
        for (part, &end) in ends.iter().enumerate().rev() {
            let start = if part == 0 { 0 } else { ends[part - 1] };
            let (first, last) = (&letters[start], &letters[end - 1]);
            let name = joined(&letters[start..end]);
            if last.vector && !self.locals.contains(&name) {
                self.findings.vectors.push((name.clone(), last.span));
            }
            self.rest.push(Token {
                tok: Tok::Name(name, last.dots),
                span: first.span.to(last.span),
                spaced: if part == 0 { word.spaced } else { first.spaced },
                latex: word.latex,
            });
        }
        Ok(())
    }
}
