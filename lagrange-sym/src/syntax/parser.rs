//! The parser's state, and its moves over the tokens.

use super::ast::{Comparison, Expr, Item};
use super::dependence::Defined;
use super::derivatives::LooseDerivative;
use super::names::Names;
use super::recovery::Faults;
use super::shapes::Shapes;
use super::token::{Bracket, Tok, Token};
use super::{pasted, rates};
use crate::source::{exceed, refuse};
use crate::{Diagnostic, Result, Span, limits};
use rustc_hash::{FxHashMap, FxHashSet};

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
    pub shapes: Shapes,
    pub symbols: FxHashSet<String>,
    /// What a value was first said to depend on, as the `x` of `V(x)`.
    pub arguments: FxHashMap<Defined, String>,
    /// Whether the one warning about `acosh` and its kin has been given.
    pub has_noted_inverse: bool,
    pub warnings: Vec<Diagnostic>,
    pub faults: Faults,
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
    /// The passes before the last only learn of names, and so leave alone what they cannot judge without that.
    pub surveying: bool,
    pub locals: Vec<String>,
    pub findings: &'a mut Findings,
    /// The word that ends an expression here, such as `and`, and whether `|` does.
    pub ending: Option<&'static str>,
    pub in_bars: bool,
    pub in_claim: bool,
    pub in_start: bool,
    pub in_measure: bool,
    /// Whether `cos ωt` is read, as a solution can mean nothing else by it.
    pub in_solution: bool,
    /// Whether the text is one of claims, which need no `expect`.
    pub has_only_claims: bool,
    /// Whether the statement has had its `=`.
    pub after_equals: bool,
    /// What the statement declares, even if the rest of it cannot be read.
    pub declaring: Option<Item>,
    /// The items of the bracket that is next, if that was put back.
    pub parsed: Option<Vec<Expr>>,
    pub loose_derivative: Option<LooseDerivative>,
    /// How many brackets are open.
    pub open: i32,
    depth: usize,
}

impl<'a> Parser<'a> {
    pub fn new(tokens: &[Token], text: &'a str, names: &'a Names, surveying: bool, findings: &'a mut Findings) -> Self {
        let mut tokens = pasted::rewrite(tokens, names);
        tokens.iter_mut().for_each(|token| names.read_accents(token));
        let time = names.time();
        let mut rest = rates::rewrite(&tokens, time, |name| {
            names.knows(name) || surveying && name.strip_prefix('d') == Some(time)
        });
        rest.reverse();
        let last = rest[0].span;
        let locals = Vec::new();
        Parser {
            rest,
            last,
            text,
            names,
            surveying,
            locals,
            findings,
            ending: None,
            in_bars: false,
            in_claim: false,
            in_start: false,
            in_measure: false,
            in_solution: false,
            has_only_claims: false,
            declaring: None,
            parsed: None,
            loose_derivative: None,
            open: 0,
            after_equals: false,
            depth: 0,
        }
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
        self.open += token.depth_change();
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
        &self.text[span.range()]
    }

    pub fn expected<T>(&self, what: &str) -> Result<T> {
        match self.peek() {
            Token { tok: Tok::Bad(error), .. } => Err((**error).clone()),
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

    /// Whether the bracket that is next only holds a `\frac` or a root together, and is none that the author wrote.
    pub fn opens_construct(&self) -> bool {
        let next = self.peek();
        next.latex && next.tok == Tok::Open(Bracket::Hidden) && self.written(next.span).starts_with('\\')
    }

    /// Whether a bracket opens this far ahead that holds several items.
    pub fn has_list_at(&self, count: usize) -> bool {
        let mut depth = 0;
        let mut within = self.rest.iter().rev().skip(count).map_while(|token| {
            depth += token.depth_change();
            (depth > 0).then_some((depth, &token.tok))
        });
        within.any(|(depth, tok)| depth == 1 && *tok == Tok::Sign(','))
    }

    /// Undoes the reading of a bracket, but keeps its items, so that nothing is parsed twice.
    pub fn put_back(&mut self, opener: Token, items: Vec<Expr>, before: Span) {
        let closer = Token { span: self.last, ..opener.with(Tok::Close(Bracket::Hidden)) };
        self.rest.extend([closer, opener]);
        (self.parsed, self.last) = (Some(items), before);
    }
}
