//! Statements and the items of blocks.

use super::ast::{Body, Chain, Comparison, Expr, Item, Kind, Label, Statement};
use super::letters::{Shape, joined, with_accents};
use super::names::is_energy;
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
pub const SOFT_KEYWORDS: &[&str] =
    &["states", "rate", "conserved", "question", "independent", "friction", "measure", "table", "on"];

pub const BLOCKS: &[(&str, Body)] = &[
    ("coords", Body::Coords),
    ("states", Body::States),
    ("params", Body::Params),
    ("inputs", Body::Inputs),
    ("functions", Body::Functions),
    ("initial", Body::Initial),
];

/// Whether a statement begins with this word, given what follows it.
pub fn is_keyword(word: &Token, next: Option<&Tok>) -> bool {
    let is_defined = matches!(next, Some(Tok::Compare(_) | Tok::Define));
    KEYWORDS.iter().chain(SOFT_KEYWORDS.iter().filter(|_| !is_defined)).any(|keyword| word.is_word(keyword))
}

/// Stands for the value of a statement that could not be read.
pub fn unread(span: Span) -> Expr {
    Expr::builtin(Name::Unread).at(span)
}

impl Parser<'_> {
    /// Statements up to a `}` or the end of the text. One that cannot be read leaves an error among the findings.
    pub fn statements(&mut self, body: Body) -> Vec<Statement> {
        let mut out = Vec::new();
        loop {
            while matches!(self.peek().tok, Tok::Newline | Tok::Row | Tok::Sign(',' | ';')) {
                self.take();
            }
            if matches!(self.peek().tok, Tok::End | Tok::Close(Bracket::Curly)) {
                return out;
            }
            let start = self.start();
            if let Err(error) = self.whole_statement(body, &mut out) {
                out.extend(self.recover(&start, body, error));
            }
        }
    }

    fn whole_statement(&mut self, body: Body, out: &mut Vec<Statement>) -> Result<()> {
        let (start, head) = (self.peek().span, self.head());
        self.after_equals = false;
        let item = self.statement(body, out)?;
        let span = start.to(self.last);
        let end = self.end_statement(body, &item, head);
        if end.is_ok() || self.declaring.is_none() {
            self.declaring = None;
            out.push(Statement { item, span });
        }
        end
    }

    fn end_statement(&mut self, body: Body, item: &Item, head: Vec<Token>) -> Result<()> {
        if self.eat(Tok::Row) {
            let span = Span { end: self.peek().span.start, ..self.peek().span };
            self.rest.extend(head.into_iter().rev().map(|token| Token { span, ..token }));
            return Ok(());
        }
        let closed = self.written(self.last) == "}" && (!self.peek().latex || self.peek().spaced);
        // Maple may end a definition with a colon.
        let is_definition = matches!(item, Item::Let(..) | Item::Energy(..));
        if closed || is_definition && self.eat(Tok::Sign(':')) { Ok(()) } else { self.check_end(body) }
    }

    fn check_end(&self, body: Body) -> Result<()> {
        match self.peek().tok {
            Tok::Newline | Tok::End | Tok::Sign(',' | ';') | Tok::Close(Bracket::Curly) => self.check_decimal_comma(),
            Tok::Compare(_) | Tok::Open(Bracket::Curly) | Tok::Sign(':') | Tok::Text(_) => {
                refuse!(self.last, "a `,` or `;` is missing before this")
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
                    && !matches!(token.tok, Tok::Newline | Tok::Compare(_) | Tok::Define | Tok::Sign(',' | ';'))
        };
        self.rest.iter().rev().take_while(in_head).take(256).cloned().collect()
    }

    pub fn block(&mut self, body: Body) -> Result<Vec<Statement>> {
        self.expect(Tok::Open(Bracket::Curly), "`{`")?;
        let statements = self.nested(|parser| Ok(parser.statements(body)))?;
        self.expect(Tok::Close(Bracket::Curly), "`}`")?;
        Ok(statements)
    }

    /// The items of a block go to `out`.
    fn statement(&mut self, body: Body, out: &mut Vec<Statement>) -> Result<Item> {
        if body == Body::Model {
            self.in_claim = self.peek().is_word("expect") || self.at_bare_claim();
        }
        self.in_start = body == Body::Initial && !self.in_claim;
        if self.peek().is_word("for") && self.ahead(2).is_word("in") {
            self.take();
            let range = self.range()?;
            self.locals.push(range.variable.clone());
            let statements = self.block(body)?;
            self.locals.pop();
            return Ok(Item::For(range, statements));
        }
        Ok(match body {
            Body::Coords => Item::Coordinate(self.label()?),
            Body::States => {
                let item = Item::State(self.label()?);
                self.declaring = Some(item.clone());
                if self.at(Tok::Compare(Comparison::Equal)) {
                    refuse!(self.peek().span, "a state takes its start in `initial`, and its rate in `rate`");
                }
                item
            }
            Body::Functions => Item::Function(self.label()?),
            Body::Initial => Item::Initial(self.chain()?),
            Body::Params | Body::Inputs => {
                let (label, item) = (self.label()?, if body == Body::Params { Item::Parameter } else { Item::Input });
                self.declaring = Some(item(label.clone(), None));
                if self.at(Tok::Sign(':')) {
                    refuse!(self.peek().span, "a value takes no type; write `{} = …`", label.name);
                }
                let has_default = matches!(self.peek().tok, Tok::Compare(Comparison::Equal) | Tok::Define);
                item(label, has_default.then(|| self.value()).transpose()?)
            }
            Body::Model if self.at_bare_claim() => self.bare_claim()?,
            Body::Model => {
                let is_next = |&&(keyword, inner): &&(&str, Body)| {
                    let is_name = inner == Body::States && self.ahead(1).tok != Tok::Open(Bracket::Curly);
                    self.peek().is_word(keyword) && !is_name && self.ahead(1).tok != Tok::Define
                };
                let Some(&(_, inner)) = BLOCKS.iter().find(is_next) else { return self.model_statement() };
                self.take();
                out.extend(self.block(inner)?);
                Item::Block(inner)
            }
        })
    }

    fn energy(&mut self, energy: Energy) -> Result<Item> {
        let letter = self.name_of_label()?;
        let span = letter.span;
        self.declaring = Some(Item::Energy(energy, letter.clone(), unread(span)));
        if self.at(Tok::Open(Bracket::Square)) && !self.at_patterns() {
            refuse!(span, "an energy has no index; name a part with `let`");
        }
        // The arguments of `V(x) = …` only say what it depends on.
        let mut arguments = if self.peek().is_bracket() { self.bracket()? } else { Vec::new() };
        if self.at_arrow() {
            self.take();
            arguments = if self.peek().is_bracket() { self.bracket()? } else { vec![self.primary()?] };
        }
        let value = if self.eat(Tok::Sign('→')) { self.expression()? } else { self.value()? };
        for argument in arguments.iter().filter(|_| !self.surveying) {
            if let Kind::Name(name) = &argument.kind
                && !self.names.knows(name)
                && !self.names.moves(name)
                && value.any(|part| part.kind == argument.kind)
            {
                refuse!(
                    argument.span,
                    "`{name}` is no coordinate, so it would be a constant here; write the energy in the coordinates, or list it in `coords` or `params`"
                );
            }
        }
        if matches!(energy, Energy::Lagrangian | Energy::Hamiltonian) && matches!(self.peek().tok, Tok::Compare(_)) {
            let (next, name) = (self.peek().span, energy.name());
            refuse!(next, "`{name}` is defined by one expression; claim another form of it with `expect {name} = …`");
        }
        Ok(Item::Energy(energy, letter, value))
    }

    /// Whether the arguments of Mathematica's `f[x_] := …` are next.
    fn at_patterns(&self) -> bool {
        self.at(Tok::Open(Bracket::Square)) && self.written(self.ahead(1).span).ends_with('_')
    }

    /// Whether Maple's `:= x -> …` is next.
    fn at_arrow(&self) -> bool {
        self.at(Tok::Define) && self.after_name_or_bracket(1).tok == Tok::Sign('→')
    }

    /// The token after the one this far ahead, or after the short bracket that opens there.
    fn after_name_or_bracket(&self, count: usize) -> &Token {
        let mut depth = 0;
        let last = (count..count + 64).find(|&count| {
            depth += self.ahead(count).depth_change();
            depth <= 0
        });
        self.ahead(last.unwrap_or(count) + 1)
    }

    /// Whether `a := …` or `f(x) := …` is next.
    pub fn at_definition(&self) -> bool {
        let after_name = if self.ahead(1).is_bracket() { self.after_name_or_bracket(1) } else { self.ahead(1) };
        after_name.tok == Tok::Define
    }

    fn model_statement(&mut self) -> Result<Item> {
        let Some(word) = self.peek().plain_name() else { return self.expected("a statement") };
        if let Some(energy) = Name::named(&word).and_then(Name::energy) {
            return self.energy(energy);
        }
        if self.at_definition() && word != "dissipation" {
            return self.definition();
        }
        if word == Name::H.text() {
            return self.energy(Energy::Hamiltonian);
        }
        let start = self.take().span;
        let defines = self.at(Tok::Compare(Comparison::Equal));
        Ok(match word.as_str() {
            "let" => self.definition()?,
            "const" => {
                let label = self.label()?;
                self.declaring = Some(Item::Const(label.clone(), unread(label.span)));
                let value = self.value()?;
                self.check_size(&value, |name| name != label.name && self.names.knows(name))?;
                Item::Const(label, value)
            }
            "output" => {
                let label = self.label()?;
                self.declaring = Some(Item::Output(label.clone(), unread(label.span)));
                Item::Output(label, self.value()?)
            }
            "conserved" if !defines => {
                let label = self.label()?;
                self.declaring = Some(Item::Output(label.clone(), unread(label.span)));
                self.in_claim = true;
                Item::Conserved { label, value: self.value()?, is_claimed: true }
            }
            "restitution" => Item::Restitution(self.label()?, self.value()?),
            "rate" if !defines => Item::Rate(self.label()?, self.value()?),
            "independent" if !defines => Item::Independent(self.name_of_label()?),
            "states" if !defines => return self.expected("`{`"),
            "question" if !defines => {
                let label = self.name_of_label()?;
                self.expect(Tok::Sign(':'), "`:`, as in `question motion: ddot(x)`")?;
                self.in_claim = true;
                Item::Question(label, self.expression()?)
            }
            "friction" if !defines => self.friction()?,
            "measure" if !defines => self.measure()?,
            "table" if !defines => self.table()?,
            "on" if !defines => Item::On(self.label()?, self.block(Body::Initial)?),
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
            "expect" => self.scoped_claim().map(|(scope, chain)| Item::Claim(scope, chain))?,
            "draw" => {
                let shape = self.label()?;
                if !self.at(Tok::Open(Bracket::Round)) {
                    return self.expected("`(`");
                }
                Item::Draw(shape, self.bracket()?)
            }
            "include" => Item::Include(self.file_name()?),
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

    pub fn value(&mut self) -> Result<Expr> {
        if !self.eat(Tok::Define) {
            self.expect_equals()?;
        }
        self.expression()
    }

    /// Whether `name:` or `name[i]:` is next.
    pub fn has_label(&self) -> bool {
        let after_index = || (2..32).find(|&i| self.ahead(i).tok == Tok::Close(Bracket::Square)).map_or(1, |i| i + 1);
        let colon = if self.ahead(1).tok == Tok::Open(Bracket::Square) { after_index() } else { 1 };
        self.peek().plain_name().is_some() && self.ahead(colon).tok == Tok::Sign(':')
    }

    pub fn name_of_label(&mut self) -> Result<Label> {
        let Token { tok, span, latex, .. } = self.peek().clone();
        let name = match &tok {
            Tok::Word(letters) if letters.len() > 1 && !latex => Some(with_accents(letters))
                .filter(|all| all.iter().all(|letter| letter.dots == 0))
                .map(|all| joined(&all)),
            _ => self.peek().plain_name(),
        };
        let Some(name) = name else { return self.expected("a name") };
        self.take();
        // A plain letter may only be declared so for want of a way to type the other.
        if let Tok::Word(letters) = &tok
            && let [letter] = &letters[..]
            && (letter.shape != Shape::Plain || is_energy(&name))
        {
            self.note_shape(&name, letter, latex)?;
        }
        Ok(Label { name, span, index: None, last_index: None })
    }

    pub fn label(&mut self) -> Result<Label> {
        let mut label = self.name_of_label()?;
        if self.written(self.peek().span) == "[" && !self.at_patterns() {
            // Should the index be at fault, the name is still that of a family.
            self.declaring = Some(Item::Parameter(Label { index: Some(unread(label.span)), ..label.clone() }, None));
            self.expect(Tok::Open(Bracket::Square), "`[`")?;
            label.index = Some(self.size()?);
            label.last_index = self.range_end()?;
            self.expect(Tok::Close(Bracket::Square), "`]`")?;
            self.declaring = None;
        }
        Ok(label)
    }

    /// The names in the bracket that is next.
    fn argument_names(&mut self) -> Result<Vec<String>> {
        self.take();
        let mut names = vec![self.name_of_label()?.name];
        while self.eat(Tok::Sign(',')) {
            names.push(self.name_of_label()?.name);
        }
        if !matches!(self.peek().tok, Tok::Close(_)) {
            return self.expected("`)`");
        }
        self.take();
        Ok(names)
    }

    fn definition(&mut self) -> Result<Item> {
        let label = self.label()?;
        let is_function = self.peek().is_bracket() || self.at_arrow();
        self.declaring = Some(Item::Let(label.clone(), is_function.then(Vec::new), unread(label.span)));
        if !is_function {
            return Ok(Item::Let(label, None, self.value()?));
        }
        let has_arrow = self.eat(Tok::Define);
        let arguments = if self.peek().is_bracket() { self.argument_names()? } else { vec![self.label()?.name] };
        self.locals.extend(arguments.iter().cloned());
        let value = if has_arrow && self.eat(Tok::Sign('→')) { self.expression()? } else { self.value()? };
        self.locals.truncate(self.locals.len() - arguments.len());
        Ok(Item::Let(label, Some(arguments), value))
    }

    pub fn chain(&mut self) -> Result<Chain> {
        let start = self.peek().span;
        self.after_equals = false;
        if let Some(chain) = self.pasted_equation()? {
            return Ok(chain);
        }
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
}
