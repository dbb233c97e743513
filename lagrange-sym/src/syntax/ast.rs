//! The syntax tree, the same for all three notations.

use crate::Span;
use crate::builtin::{Energy, Function, Name};

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub kind: Kind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// As written: `0.50`, `5e-1`, or `1/2` for `½`.
    Number(String),
    /// One of the model's own, or of a loop or a function's arguments.
    Name(String),
    Builtin(Name),
    /// [`Name::Time`], under the name that `independent` gives it.
    Independent(String),
    /// `theta[i]`
    Member(String, Box<Expr>),
    /// `x(t)`: the name itself, for one that varies.
    OfTime(Box<Expr>),
    /// True marks a term that is subtracted.
    Sum(Vec<(bool, Expr)>),
    /// True marks a divisor.
    Product(Vec<(bool, Expr)>),
    Power(Box<Expr>, Box<Expr>),
    /// Dots, `∂` and degrees are calls too.
    Call(Function, Vec<Expr>),
    /// One of the model's own functions, the number of its primes, and its arguments.
    Apply(String, u8, Vec<Expr>),
    List(Vec<Expr>),
    Component(Box<Expr>, usize),
    Series(Box<Range>, Box<Expr>),
}

impl Expr {
    /// An expression that stands in no text.
    pub fn new(kind: Kind) -> Expr {
        Expr { kind, span: Span::default() }
    }

    pub fn number(text: impl ToString) -> Expr {
        Expr::new(Kind::Number(text.to_string()))
    }

    pub fn name(name: &str) -> Expr {
        Expr::new(Kind::Name(name.into()))
    }

    pub fn builtin(name: Name) -> Expr {
        Expr::new(Kind::Builtin(name))
    }

    /// The time, or the variable that takes its place.
    pub fn time(independent: Option<&str>) -> Expr {
        Expr::new(independent.map_or(Kind::Builtin(Name::Time), |name| Kind::Independent(name.into())))
    }

    pub fn call(function: Function, arguments: Vec<Expr>) -> Expr {
        Expr::new(Kind::Call(function, arguments))
    }

    pub fn power(self, exponent: Expr) -> Expr {
        Expr::new(Kind::Power(Box::new(self), Box::new(exponent)))
    }

    pub fn at(self, span: Span) -> Expr {
        Expr { span, ..self }
    }

    /// The total time derivative of this order.
    pub fn dotted(self, order: u8) -> Expr {
        let span = self.span;
        let once = if order % 2 == 1 { Expr::call(Function::Dot, vec![self]).at(span) } else { self };
        (0..order / 2).fold(once, |inner, _| Expr::call(Function::Ddot, vec![inner]).at(span))
    }

    /// Whether this calls a function, of the language or of the model.
    pub fn is_call(&self) -> bool {
        matches!(self.kind, Kind::Call(..) | Kind::Apply(..))
    }

    pub fn is(&self, name: Name) -> bool {
        self.as_builtin() == Some(name)
    }

    pub fn as_builtin(&self) -> Option<Name> {
        match &self.kind {
            Kind::Builtin(name) => Some(*name),
            Kind::Independent(_) => Some(Name::Time),
            Kind::OfTime(inner) => inner.as_builtin(),
            _ => None,
        }
    }

    /// The name, if this is one of the model's or of the language, perhaps written `x(t)`.
    pub fn as_name(&self) -> Option<&str> {
        match &self.kind {
            Kind::Name(name) | Kind::Independent(name) => Some(name),
            Kind::Builtin(name) => Some(name.text()),
            Kind::OfTime(inner) => inner.as_name(),
            _ => None,
        }
    }

    /// What this differentiates by time, if it is `dot(e)`, `ddot(e)` or `diff(x, t)`.
    pub fn rate_of(&self) -> Option<&Expr> {
        let Kind::Call(function, arguments) = &self.kind else { return None };
        match (function, &arguments[..]) {
            (Function::Dot | Function::Ddot, [inner]) => Some(inner),
            (Function::Diff, [inner, by]) if by.is(Name::Time) && inner.as_name().is_some() => Some(inner),
            _ => None,
        }
    }

    /// The `a` of a term `± a`.
    pub fn after_plus_minus(&self) -> Option<&Expr> {
        match &self.kind {
            Kind::Product(factors) if factors.len() == 2 && factors[0].1.is(Name::PlusMinus) => Some(&factors[1].1),
            _ => None,
        }
    }

    pub fn children(&self) -> Vec<&Expr> {
        match &self.kind {
            Kind::Number(_) | Kind::Name(_) | Kind::Builtin(_) | Kind::Independent(_) => vec![],
            Kind::Member(_, inner) | Kind::OfTime(inner) | Kind::Component(inner, _) | Kind::Series(_, inner) => {
                vec![inner]
            }
            Kind::Sum(parts) | Kind::Product(parts) => parts.iter().map(|part| &part.1).collect(),
            Kind::Power(base, exponent) => vec![base, exponent],
            Kind::Call(_, parts) | Kind::Apply(_, _, parts) | Kind::List(parts) => parts.iter().collect(),
        }
    }

    /// The child at this position of [`Expr::children`].
    pub fn child_mut(&mut self, position: usize) -> Option<&mut Expr> {
        match &mut self.kind {
            Kind::Number(_) | Kind::Name(_) | Kind::Builtin(_) | Kind::Independent(_) => None,
            Kind::Member(_, inner) | Kind::OfTime(inner) | Kind::Component(inner, _) | Kind::Series(_, inner) => {
                Some(inner)
            }
            Kind::Sum(parts) | Kind::Product(parts) => parts.get_mut(position).map(|part| &mut part.1),
            Kind::Power(base, exponent) => Some(if position == 0 { base } else { exponent }),
            Kind::Call(_, parts) | Kind::Apply(_, _, parts) | Kind::List(parts) => parts.get_mut(position),
        }
    }

    /// Whether this expression or one within it passes the test.
    pub fn any(&self, test: impl Fn(&Expr) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |part| found = found || test(part));
        found
    }

    pub fn is_deeper_than(&self, levels: usize) -> bool {
        levels == 0 || self.children().iter().any(|child| child.is_deeper_than(levels - 1))
    }

    pub fn as_small_number(&self) -> Option<u8> {
        if let Kind::Number(text) = &self.kind { text.parse().ok() } else { None }
    }

    /// Visits this expression and all within it, in reading order.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        self.children().into_iter().for_each(|child| child.walk(visit));
    }
}

/// Without factors of 1.
pub fn product(mut parts: Vec<(bool, Expr)>) -> Expr {
    parts.retain(|part| part.1.kind != Kind::Number("1".into()));
    match parts[..] {
        [] => Expr::number(1),
        [(false, _)] => parts.remove(0).1,
        _ => Expr::new(Kind::Product(parts)),
    }
}

/// Without terms of 0.
pub fn sum(mut terms: Vec<(bool, Expr)>) -> Expr {
    terms.retain(|term| term.1.kind != Kind::Number("0".into()));
    match terms[..] {
        [] => Expr::number(0),
        [(false, _)] => terms.remove(0).1,
        _ => Expr::new(Kind::Sum(terms)),
    }
}

/// `i in from...to`
#[derive(Clone, Debug, PartialEq)]
pub struct Range {
    pub variable: String,
    pub from: Expr,
    pub to: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Comparison {
    Equal,
    About,
    AtLeast,
    AtMost,
    Above,
    Below,
}

/// `a = b`, or a longer chain: one more side than comparisons.
#[derive(Clone, Debug)]
pub struct Chain {
    pub sides: Vec<Expr>,
    pub comparisons: Vec<Comparison>,
    pub span: Span,
}

impl Chain {
    /// The left and right side of each link, or of each item where both sides are lists of one length.
    pub fn paired(&self) -> Vec<[&Expr; 2]> {
        let mut pairs = Vec::new();
        for sides in self.sides.windows(2) {
            match (&sides[0].kind, &sides[1].kind) {
                (Kind::List(lefts), Kind::List(rights)) if lefts.len() == rights.len() => {
                    pairs.extend(lefts.iter().zip(rights).map(|(left, right)| [left, right]))
                }
                _ => pairs.push([&sides[0], &sides[1]]),
            }
        }
        pairs
    }
}

/// A name that is being introduced or referred to: `x`, `x[i]` or `x[1...N]`.
#[derive(Clone, Debug)]
pub struct Label {
    pub name: String,
    pub span: Span,
    pub index: Option<Expr>,
    pub last_index: Option<Expr>,
}

#[derive(Clone, Debug)]
pub enum Scope {
    Always,
    Identically,
    Given(Vec<Chain>),
    /// With the order, if one is written.
    Near(Vec<Chain>, Option<usize>),
    /// Within `Always`, `Given` or `Near`. Its chain has one equation, or lists of the left and the right sides.
    Solution(Box<Scope>),
    /// Its chain has one side, a list, and no comparison.
    Frequencies(Vec<Chain>),
    Along,
    At(Label),
}

/// The items of a block are statements of their own.
#[derive(Clone, Debug)]
pub struct Statement {
    pub item: Item,
    pub span: Span,
}

/// The statements, and those in their loops.
pub fn flattened(statements: &[Statement]) -> impl Iterator<Item = &Statement> {
    let mut stack: Vec<&Statement> = statements.iter().rev().collect();
    std::iter::from_fn(move || {
        let statement = stack.pop()?;
        if let Item::For(_, body) = &statement.item {
            stack.extend(body.iter().rev());
        }
        Some(statement)
    })
}

/// What a list of statements is the body of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Body {
    Model,
    Coords,
    States,
    Params,
    Inputs,
    Functions,
    Initial,
}

#[derive(Clone, Debug)]
pub enum Item {
    /// With its letter.
    Energy(Energy, Label, Expr),
    /// Marks that a `coords` or `params` block exists, even an empty one.
    Block(Body),
    Independent(Label),
    Coordinate(Label),
    State(Label),
    Rate(Label, Expr),
    Parameter(Label, Option<Expr>),
    Input(Label, Option<Expr>),
    Function(Label),
    Const(Label, Expr),
    Let(Label, Option<Vec<String>>, Expr),
    Output(Label, Expr),
    /// A name that partial derivatives hold fixed, and as a rule the claim that it is constant.
    Conserved {
        label: Label,
        value: Expr,
        is_claimed: bool,
    },
    Constraint(Option<Label>, Chain),
    Restitution(Label, Expr),
    Friction {
        label: Option<Label>,
        bound: Expr,
        slip: Expr,
        holding: Option<Expr>,
    },
    Force(Expr, Expr),
    ForceAt(Expr, Expr),
    Dissipation(Expr),
    Assume(Chain),
    Initial(Chain),
    Event {
        label: Label,
        stops: bool,
        condition: Option<Expr>,
        crossing: Chain,
    },
    /// An event, and what it sets.
    On(Label, Vec<Statement>),
    /// With its condition.
    Measure(Label, Expr, Option<Expr>),
    Table {
        label: Label,
        file: String,
        is_linear: bool,
    },
    Claim(Scope, Chain),
    /// What a sheet has to find.
    Question(Label, Expr),
    Draw(Label, Vec<Expr>),
    Include(String),
    For(Range, Vec<Statement>),
}
