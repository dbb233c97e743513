//! What follows `expect`: a scope, and the claim that it takes.

use super::ast::{Body, Chain, Comparison, Expr, Item, Kind, Scope, Statement};
use super::parser::Parser;
use super::token::{Bracket, Tok};
use crate::builtin::Name;
use crate::source::{exceed, refuse};
use crate::{Result, limits};

const SCOPES: &str = "a claim, or `identically:`, `given {…}:`, `near {…}:`, `solution:`, `frequencies {…}:`, `along motion:` or `at NAME:`";

impl Parser<'_> {
    /// With its colon.
    pub fn scope(&mut self) -> Result<Scope> {
        let before_block = self.ahead(1).tok == Tok::Open(Bracket::Curly);
        let before_colon = self.ahead(1).tok == Tok::Sign(':');
        let before_name = matches!(self.ahead(1).tok, Tok::Word(_));
        let mut scope = if before_colon && self.eat_word("identically") {
            Scope::Identically
        } else if before_colon && self.peek().is_word("solution") {
            Scope::Always
        } else if before_block && self.eat_word("given") {
            Scope::Given(self.conditions()?)
        } else if before_block && self.eat_word("near") {
            Scope::Near(self.conditions()?, self.written_order()?)
        } else if before_block && self.eat_word("frequencies") {
            Scope::Frequencies(self.conditions()?)
        } else if self.ahead(1).is_word("motion") && self.eat_word("along") {
            self.take();
            Scope::Along
        } else if before_name && self.eat_word("at") {
            Scope::At(self.label()?)
        } else if before_block || before_colon {
            return self.expected(SCOPES);
        } else {
            return Ok(Scope::Always);
        };
        if self.eat_word("solution") {
            scope = match scope {
                Scope::Always | Scope::Given(_) | Scope::Near(_, None) => Scope::Solution(Box::new(scope)),
                Scope::Near(..) => {
                    refuse!(
                        self.last,
                        "a solution `near` a state obeys the linearized equations, so it takes no `order`"
                    )
                }
                _ => refuse!(self.last, "only `given {{ … }}` or `near {{ … }}` can stand before `solution`"),
            };
        }
        self.expect(Tok::Sign(':'), "`:`")?;
        Ok(scope)
    }

    fn conditions(&mut self) -> Result<Vec<Chain>> {
        let chain = |statement: Statement| match statement.item {
            Item::Initial(chain) => Ok(chain),
            _ => refuse!(statement.span, "a claim's braces cannot have a `for`"),
        };
        self.block(Body::Initial)?.into_iter().map(chain).collect()
    }

    fn written_order(&mut self) -> Result<Option<usize>> {
        if !self.eat_word("order") {
            return Ok(None);
        }
        let digits = match &self.peek().tok {
            Tok::Number(digits) if digits.bytes().all(|digit| digit.is_ascii_digit()) => digits.clone(),
            _ => return self.expected("a whole number, as in `order 2`"),
        };
        let span = self.take().span;
        match digits.parse() {
            Ok(order) if order <= limits::ORDER => Ok(Some(order)),
            _ => exceed!(span, "this order passes the limit of {}", limits::ORDER),
        }
    }

    /// A scope and its claim.
    pub fn scoped_claim(&mut self) -> Result<(Scope, Chain)> {
        let scope = self.scope()?;
        let chain = match scope {
            Scope::Solution(_) => {
                self.in_solution = true;
                let chain = self.solution();
                self.in_solution = false;
                chain?
            }
            Scope::Frequencies(_) => self.frequencies()?,
            _ => self.claim()?,
        };
        Ok((scope, chain))
    }

    pub fn claim(&mut self) -> Result<Chain> {
        let mut chain = self.chain()?;
        for side in &mut chain.sides[1..] {
            let is_free = |name: &str| !self.names.knows(name) && !self.names.in_model.contains(name);
            if side.as_name().is_some_and(|name| matches!(name, "const" | "constant") && is_free(name)) {
                side.kind = Kind::Builtin(Name::Const);
            }
        }
        Ok(chain)
    }

    /// The rows of one piece of LaTeX are one solution, like the items of a block.
    fn solution(&mut self) -> Result<Chain> {
        let start = self.peek().span;
        let mut chains = if self.at(Tok::Open(Bracket::Curly)) { self.conditions()? } else { vec![self.chain()?] };
        while self.eat(Tok::Row) {
            chains.push(self.chain()?);
        }
        let span = start.to(self.last);
        let (mut lefts, mut rights) = (Vec::new(), Vec::new());
        for chain in &chains {
            if chain.comparisons.iter().any(|&comparison| comparison != Comparison::Equal) {
                refuse!(chain.span, "a solution is given with `=`; a condition on it goes in `given {{ … }}`");
            }
            self.note_amplitudes(chain);
            lefts.extend_from_slice(&chain.sides[..chain.sides.len() - 1]);
            rights.extend_from_slice(&chain.sides[1..]);
        }
        let sides = match lefts.len() {
            0 => refuse!(span, "a solution gives each coordinate, as in `{{ x = …, y = … }}`"),
            1 => [lefts, rights].concat(),
            _ => [lefts, rights].map(|items| Expr::new(Kind::List(items)).at(span)).into(),
        };
        Ok(Chain { sides, comparisons: vec![Comparison::Equal], span })
    }

    /// In a solution, the `A` of `A(1 + t)` is a factor though it stands nowhere else.
    pub fn note_amplitudes(&mut self, chain: &Chain) {
        let is_sum = |expr: &Expr| match &expr.kind {
            Kind::Power(base, _) => matches!(&base.kind, Kind::Sum(terms) if terms.len() > 1),
            kind => matches!(kind, Kind::Sum(terms) if terms.len() > 1),
        };
        let is_letter = |name: &str| {
            let stem = name.split(|c: char| c == '_' || c.is_ascii_digit()).next().unwrap_or(name);
            stem.chars().count() == 1 || super::greek::letter(stem).is_some()
        };
        let mut note = |part: &Expr| {
            let Kind::Product(factors) = &part.kind else { return };
            let names = factors.windows(2).filter(|pair| is_sum(&pair[1].1)).filter_map(|pair| pair[0].1.as_name());
            self.findings.used.extend(names.filter(|name| is_letter(name)).map(String::from));
        };
        chain.sides.iter().for_each(|side| side.walk(&mut note));
    }

    fn frequencies(&mut self) -> Result<Chain> {
        let (start, values) = (self.peek().span, self.expression()?);
        let span = start.to(self.last);
        if matches!(self.peek().tok, Tok::Compare(_)) {
            refuse!(self.peek().span, "frequencies are a list of values, as in `[w1, w2]`, and no equation");
        }
        let list =
            if matches!(values.kind, Kind::List(_)) { values } else { Expr::new(Kind::List(vec![values])).at(span) };
        Ok(Chain { sides: vec![list], comparisons: Vec::new(), span })
    }

    /// Whether the signs that are next negate, and what follows them. A `±` becomes a factor of that.
    pub fn signed(&mut self, then: fn(&mut Self) -> Result<Expr>) -> Result<(bool, Expr)> {
        let negative = self.signs();
        let Tok::Sign(sign @ ('±' | '∓')) = self.peek().tok else { return Ok((negative, then(self)?)) };
        let start = self.take().span;
        if !self.in_claim {
            refuse!(start, "`{sign}` can stand only in a claim; here, write the one sign that is meant");
        }
        let factors = vec![(false, Expr::builtin(Name::PlusMinus).at(start)), (false, then(self)?)];
        Ok((negative ^ (sign == '∓'), self.since(start, Kind::Product(factors))))
    }
}
