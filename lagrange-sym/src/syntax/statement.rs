//! Statements and the items of blocks.

use super::ast::{Chain, Comparison, Item, Kind, Label, Scope, Statement};
use super::parser::Parser;
use super::token::{Bracket, Tok, Token};
use crate::builtin::{Energy, Name};
use crate::source::{refuse, suggestion};
use crate::{Result, Span};

#[rustfmt::skip]
pub const KEYWORDS: &[&str] = &[
    "coords", "params", "inputs", "functions", "initial", "let", "const", "constraint", "restitution", "force",
    "dissipation", "assume", "event", "stop", "output", "expect", "draw", "include", "for",
];

/// These begin statements too, but elsewhere they are names like any other.
const SOFT_KEYWORDS: &[&str] = &["states", "rate"];

/// What a list of statements is the body of.
#[derive(Clone, Copy, PartialEq)]
pub enum Body {
    Model,
    Coords,
    States,
    Params,
    Inputs,
    Functions,
    Initial,
}

impl Parser<'_> {
    /// Statements up to a `}` or the end of the text.
    pub fn statements(&mut self, body: Body) -> Result<Vec<Statement>> {
        let mut out = Vec::new();
        loop {
            while matches!(self.peek().tok, Tok::Newline | Tok::Row | Tok::Sign(',' | ';')) {
                self.check_decimal_comma()?;
                self.take();
            }
            if matches!(self.peek().tok, Tok::End | Tok::Close(Bracket::Curly)) {
                return Ok(out);
            }
            let head = self.head();
            self.after_equals = false;
            self.statement(body, &mut out)?;
            if self.eat(Tok::Row) {
                let span = Span { end: self.peek().span.start, ..self.peek().span };
                self.rest.extend(head.into_iter().rev().map(|token| Token { span, ..token }));
            } else if self.written(self.last) != "}" || self.peek().latex && !self.peek().spaced {
                self.check_end(body)?;
            }
        }
    }

    fn check_end(&self, body: Body) -> Result<()> {
        match self.peek().tok {
            Tok::Newline | Tok::End | Tok::Sign(',' | ';') | Tok::Close(Bracket::Curly) => Ok(()),
            Tok::Compare(_) | Tok::Open(Bracket::Curly) | Tok::Sign(':') | Tok::Text(_) => {
                refuse!(self.stray_keyword.unwrap_or(self.last), "a `,` or `;` is missing before this")
            }
            _ if body == Body::Model => self.expected("an operator or the end of the statement"),
            _ => self.expected("`,`"),
        }
    }

    /// The tokens of a statement before its LaTeX, which a further row of that LaTeX shares.
    fn head(&self) -> Vec<Token> {
        let mut depth = 0;
        let in_head = |token: &&Token| {
            depth +=
                i32::from(token.tok == Tok::Open(Bracket::Curly)) - i32::from(token.tok == Tok::Close(Bracket::Curly));
            depth > 0
                || depth == 0
                    && !token.latex
                    && !matches!(token.tok, Tok::Newline | Tok::Compare(_) | Tok::Sign(',' | ';'))
        };
        self.rest.iter().rev().take_while(in_head).take(256).cloned().collect()
    }

    fn block(&mut self, body: Body) -> Result<Vec<Statement>> {
        self.expect(Tok::Open(Bracket::Curly), "`{`")?;
        let statements = self.nested(|parser| parser.statements(body))?;
        self.expect(Tok::Close(Bracket::Curly), "`}`")?;
        Ok(statements)
    }

    fn statement(&mut self, body: Body, out: &mut Vec<Statement>) -> Result<()> {
        let start = self.peek().span;
        self.stray_keyword = None;
        if body == Body::Model {
            self.in_claim = self.peek().is_word("expect");
        }
        self.in_start = body == Body::Initial && !self.in_claim;
        let item = if self.peek().is_word("for") && self.ahead(2).is_word("in") {
            self.take();
            let range = self.range()?;
            self.locals.push(range.variable.clone());
            let statements = self.block(body)?;
            self.locals.pop();
            Item::For(range, statements)
        } else {
            match body {
                Body::Coords => Item::Coordinate(self.label()?),
                Body::States => {
                    let label = self.label()?;
                    if self.at(Tok::Compare(Comparison::Equal)) {
                        refuse!(self.peek().span, "a state takes its start in `initial`, and its rate in `rate`");
                    }
                    Item::State(label)
                }
                Body::Functions => Item::Function(self.label()?),
                Body::Initial => Item::Initial(self.chain()?),
                Body::Params | Body::Inputs => {
                    let label = self.label()?;
                    if self.at(Tok::Sign(':')) {
                        refuse!(self.peek().span, "a value takes no type; write `{} = …`", label.name);
                    }
                    let default = self.eat(Tok::Compare(Comparison::Equal)).then(|| self.expression()).transpose()?;
                    if body == Body::Params { Item::Parameter(label, default) } else { Item::Input(label, default) }
                }
                Body::Model if self.ahead(1).tok == Tok::Open(Bracket::Curly) && self.eat_word("states") => {
                    out.extend(self.block(Body::States)?);
                    Item::Block("states")
                }
                Body::Model => {
                    let blocks = [
                        ("coords", Body::Coords),
                        ("params", Body::Params),
                        ("inputs", Body::Inputs),
                        ("functions", Body::Functions),
                        ("initial", Body::Initial),
                    ];
                    match blocks.into_iter().find(|(keyword, _)| self.eat_word(keyword)) {
                        Some((keyword, inner)) => {
                            out.extend(self.block(inner)?);
                            Item::Block(keyword)
                        }
                        None => self.model_statement()?,
                    }
                }
            }
        };
        out.push(Statement { item, span: start.to(self.last) });
        Ok(())
    }

    fn model_statement(&mut self) -> Result<Item> {
        let Some(word) = self.peek().plain_name() else { return self.expected("a statement") };
        if let Some(energy) = Name::named(&word).and_then(Name::energy) {
            let label = self.label()?;
            if label.index.is_some() {
                refuse!(label.span, "an energy has no index; name a part with `let`");
            }
            // The arguments of `V(x) = …` only say what it depends on.
            if self.at(Tok::Open(Bracket::Round)) {
                self.bracket()?;
            }
            let value = self.value()?;
            if energy == Energy::Lagrangian
                && matches!(self.peek().tok, Tok::Compare(_))
                && self.stray_keyword.is_none()
            {
                refuse!(
                    self.peek().span,
                    "`L` is defined by one expression; claim another form of it with `expect L = …`"
                );
            }
            return Ok(Item::Energy(energy, label.span, value));
        }
        let start = self.take().span;
        let defines = self.at(Tok::Compare(Comparison::Equal));
        Ok(match word.as_str() {
            "let" => self.definition()?,
            "const" => Item::Const(self.label()?, self.value()?),
            "output" => Item::Output(self.label()?, self.value()?),
            "restitution" => Item::Restitution(self.label()?, self.value()?),
            "rate" if !defines => Item::Rate(self.label()?, self.value()?),
            "states" if !defines => return self.expected("`{`"),
            "dissipation" => Item::Dissipation(self.value()?),
            "assume" => Item::Assume(self.chain()?),
            "constraint" => {
                let label = self.has_label().then(|| self.label()).transpose()?;
                self.eat(Tok::Sign(':'));
                Item::Constraint(label, self.chain()?)
            }
            "force" if !matches!(self.ahead(1).tok, Tok::Compare(_)) && self.eat_word("at") => {
                Item::ForceAt(self.expression()?, self.value()?)
            }
            "force" => Item::Force(self.expression()?, self.value()?),
            "event" | "stop" => self.event(word == "stop")?,
            "expect" => Item::Claim(self.scope()?, self.claim()?),
            "draw" => {
                let shape = self.label()?;
                if !self.at(Tok::Open(Bracket::Round)) {
                    return self.expected("`(`");
                }
                Item::Draw(shape, self.bracket()?)
            }
            "include" => match self.peek().tok.clone() {
                Tok::Text(path) => {
                    self.take();
                    Item::Include(path)
                }
                _ => return self.expected("a file name in quotation marks"),
            },
            _ => {
                let close = suggestion(&word, KEYWORDS.iter().chain(SOFT_KEYWORDS.iter().filter(|_| !defines)));
                let advice = if defines && matches!(word.as_str(), "D" | "R" | "F") {
                    format!("; write `dissipation = …` for Rayleigh's function, or `let {word} = …` to name a value")
                } else if defines && close.is_empty() {
                    format!("; to name a value, write `let {word} = …`")
                } else {
                    close
                };
                refuse!(start, "no statement starts with `{word}`{advice}")
            }
        })
    }

    fn value(&mut self) -> Result<super::ast::Expr> {
        self.expect_equals()?;
        self.expression()
    }

    /// Whether `name:` or `name[i]:` is next.
    fn has_label(&self) -> bool {
        let after_index = || (2..32).find(|&i| self.ahead(i).tok == Tok::Close(Bracket::Square)).map_or(1, |i| i + 1);
        let colon = if self.ahead(1).tok == Tok::Open(Bracket::Square) { after_index() } else { 1 };
        self.peek().plain_name().is_some() && self.ahead(colon).tok == Tok::Sign(':')
    }

    fn label(&mut self) -> Result<Label> {
        let Some(name) = self.peek().plain_name() else { return self.expected("a name") };
        let mut label = Label { name, span: self.take().span, index: None, last_index: None };
        if self.eat(Tok::Open(Bracket::Square)) {
            label.index = Some(self.expression()?);
            label.last_index = self.range_end()?;
            self.expect(Tok::Close(Bracket::Square), "`]`")?;
        }
        Ok(label)
    }

    fn definition(&mut self) -> Result<Item> {
        let label = self.label()?;
        if !self.eat(Tok::Open(Bracket::Round)) {
            return Ok(Item::Let(label, None, self.value()?));
        }
        let mut arguments = vec![self.label()?.name];
        while self.eat(Tok::Sign(',')) {
            arguments.push(self.label()?.name);
        }
        self.expect(Tok::Close(Bracket::Round), "`)`")?;
        self.locals.extend(arguments.iter().cloned());
        let value = self.value()?;
        self.locals.truncate(self.locals.len() - arguments.len());
        Ok(Item::Let(label, Some(arguments), value))
    }

    pub fn chain(&mut self) -> Result<Chain> {
        let start = self.peek().span;
        self.after_equals = false;
        let (mut sides, mut comparisons) = (vec![self.expression()?], Vec::new());
        while let Tok::Compare(comparison) = self.peek().tok {
            self.take();
            comparisons.push(comparison);
            sides.push(self.expression()?);
        }
        if comparisons.is_empty() {
            return self.expected("`=` and the equation's other side");
        }
        Ok(Chain { sides, comparisons, span: start.to(self.last) })
    }

    fn claim(&mut self) -> Result<Chain> {
        let mut chain = self.chain()?;
        for side in &mut chain.sides[1..] {
            let is_free = |name: &str| !self.names.knows(name) && !self.names.in_model.contains(name);
            if side.as_name().is_some_and(|name| matches!(name, "const" | "constant") && is_free(name)) {
                side.kind = Kind::Builtin(Name::Const);
            }
        }
        Ok(chain)
    }

    fn event(&mut self, stops: bool) -> Result<Item> {
        let label = self.label()?;
        let mut conditions = Vec::new();
        self.in_condition = true;
        while self.eat_word(if conditions.is_empty() { "when" } else { "and" }) {
            conditions.push(self.chain()?);
        }
        self.in_condition = false;
        self.expect(Tok::Sign(':'), "`:`, as in `event low: phi = 0`")?;
        Ok(Item::Event { label, stops, conditions, crossing: self.chain()? })
    }

    fn scope(&mut self) -> Result<Scope> {
        let before_block = self.ahead(1).tok == Tok::Open(Bracket::Curly);
        let before_name = matches!(self.ahead(1).tok, Tok::Word(_));
        let scope = if self.ahead(1).tok == Tok::Sign(':') && self.eat_word("identically") {
            Scope::Identically
        } else if before_block && self.eat_word("given") {
            Scope::Given(self.conditions()?)
        } else if before_block && self.eat_word("near") {
            Scope::Near(self.conditions()?)
        } else if self.ahead(1).is_word("motion") && self.eat_word("along") {
            self.take();
            Scope::Along
        } else if before_name && self.eat_word("at") {
            Scope::At(self.label()?)
        } else if before_block || self.ahead(1).tok == Tok::Sign(':') {
            return self
                .expected("a claim, or `identically:`, `given {…}:`, `near {…}:`, `along motion:` or `at NAME:`");
        } else {
            return Ok(Scope::Always);
        };
        self.expect(Tok::Sign(':'), "`:`")?;
        Ok(scope)
    }

    fn conditions(&mut self) -> Result<Vec<Chain>> {
        let chain = |statement: Statement| match statement.item {
            Item::Initial(chain) => Ok(chain),
            _ => refuse!(statement.span, "a claim's conditions cannot have a `for`"),
        };
        self.block(Body::Initial)?.into_iter().map(chain).collect()
    }
}
