//! After a statement that cannot be read, finds where the next one begins, and keeps the error from causing others.

use super::ast::{Body, Item, Statement};
use super::names::is_energy;
use super::parser::Parser;
use super::statement::{BLOCKS, KEYWORDS, SOFT_KEYWORDS};
use super::token::{Bracket, Tok, Token};
use crate::builtin::Energy;
use crate::{Diagnostic, DiagnosticKind, Result, Sources, Span};

/// Nothing depends on the statements that begin with these.
const LEAVES: &[&str] = &["force", "dissipation", "assume", "draw", "restitution"];

/// What is wrong with a text.
#[derive(Clone, Default)]
pub struct Faults {
    pub errors: Vec<Diagnostic>,
    /// The statements that could not be read.
    unread: Vec<Span>,
    /// Whether one of them may have introduced something that the tree now lacks.
    is_incomplete: bool,
}

impl Faults {
    /// Whether a name that is written so may stand in what could not be read.
    pub fn may_have(&self, name: &str, sources: &Sources) -> bool {
        self.unread.iter().any(|&unread| sources.text(unread).contains(name))
    }

    /// Fails with the errors, if there are any, and with those of a `later` stage that do not follow from them.
    pub fn check(&self, later: Option<Diagnostic>, sources: &Sources) -> Result<()> {
        let stands_alone = |error: &&Diagnostic| {
            let Some(span) = error.span else { return !self.is_incomplete };
            let (text, is_unknown) = (sources.text(span), error.kind == DiagnosticKind::UnknownName);
            let is_told = self.errors.iter().any(|told| told.span.is_some_and(|told| sources.text(told) == text));
            let follows = self.is_incomplete && (!is_unknown || self.may_have(text, sources)) || is_unknown && is_told;
            !follows && !self.unread.iter().any(|unread| unread.contains(span))
        };
        let later = later.iter().flat_map(Diagnostic::all).filter(stands_alone);
        let alone = |error: &Diagnostic| Diagnostic { others: Vec::new(), ..error.clone() };
        Diagnostic::gather(self.errors.iter().chain(later).map(alone))
    }
}

/// Where a statement began.
pub struct Start {
    token: Token,
    open: i32,
    locals: usize,
}

impl Parser<'_> {
    pub fn start(&self) -> Start {
        Start { token: self.peek().clone(), open: self.open, locals: self.locals.len() }
    }

    /// Notes one error for the statement, and passes over the rest of it. Gives what it was declaring.
    pub fn recover(&mut self, start: &Start, body: Body, error: Diagnostic) -> Option<Statement> {
        self.locals.truncate(start.locals);
        (self.in_bars, self.ending, self.parsed, self.loose_derivative) = (false, None, None, None);
        // Where brackets are amiss, a separator may be one of those within them.
        let mut brackets_amiss = body == Body::Model && BLOCKS.iter().any(|block| start.token.is_word(block.0));
        let (mut bad, mut skipped_equals) = (None, false);
        while !self.ends_statement(start, body, brackets_amiss) {
            skipped_equals |=
                self.after_equals && matches!(self.peek().tok, Tok::Compare(_) | Tok::Open(Bracket::Curly));
            let token = self.take();
            if let Tok::Bad(error) = token.tok {
                brackets_amiss |= self.written(token.span).contains(['(', ')', '[', ']', '{', '}']);
                bad.get_or_insert(*error);
            }
        }
        // A token that could not be read explains whatever else went wrong.
        self.findings.faults.errors.push(bad.unwrap_or(error));
        let span = start.token.span.to(self.last);
        let item = self.declaring.take();
        let is_stood_in_for = match &item {
            Some(Item::Parameter(..) | Item::Input(..) | Item::Output(..) | Item::Energy(Energy::Potential, ..)) => {
                true
            }
            // These may be what shows the coordinates.
            Some(Item::Energy(..) | Item::Let(_, None, _)) => self.names.has_coords,
            Some(_) => false,
            None if body == Body::Model && self.in_claim => true,
            None => body == Body::Initial || body == Body::Model && LEAVES.iter().any(|leaf| start.token.is_word(leaf)),
        };
        // What spans a line break or a further `=` may have swallowed other statements.
        let swallows = self.written(span).contains('\n')
            || body == Body::Model && skipped_equals
            || brackets_amiss && body != Body::Model;
        self.findings.faults.is_incomplete |= !is_stood_in_for || swallows;
        self.findings.faults.unread.push(span);
        item.map(|item| Statement { item, span })
    }

    fn ends_statement(&self, start: &Start, body: Body, brackets_amiss: bool) -> bool {
        match self.peek().tok {
            Tok::End => true,
            _ if self.open > start.open => false,
            Tok::Close(Bracket::Curly) => true,
            Tok::Newline if body != Body::Model => true,
            Tok::Newline | Tok::Sign(';') if !brackets_amiss => true,
            Tok::Sign(',') if body != Body::Model => !brackets_amiss && !matches!(self.ahead(1).tok, Tok::Number(_)),
            Tok::Newline | Tok::Sign(',' | ';') => body == Body::Model && self.statement_follows(),
            _ => false,
        }
    }

    /// Whether what follows the next token can only be a statement.
    fn statement_follows(&self) -> bool {
        let skip = if self.ahead(1).tok == Tok::Newline { 2 } else { 1 };
        let (first, second) = (self.ahead(skip), &self.ahead(skip + 1).tok);
        let is_keyword = KEYWORDS.iter().chain(SOFT_KEYWORDS).any(|keyword| first.is_word(keyword));
        let is_energy = first.plain_name().is_some_and(|name| is_energy(&name));
        is_keyword || is_energy && matches!(second, Tok::Compare(_)) || *second == Tok::Define
    }
}
