//! What is left of an equation beside its definitions is a claim. Under `solution` and `frequencies`, a display is one.

use super::doubts::Reading;
use super::draft::Line;
use super::roles::{Definition, Roles};
use super::supplied::{check_held_arguments, check_potential};
use super::survey::{Pass, Side, Survey};
use crate::builtin::Name;
use crate::source::refuse;
use crate::syntax::ast::{Chain, Comparison, Expr, Item, Kind, Scope, Statement};
use crate::syntax::names::Names;
use crate::{Result, Sources, Span, limits};

/// `near` compares these to second order, whatever their subscript.
const ENERGIES: &[char] = &['T', 'V', 'U', 'L', 'ℒ', 'K', 'H', 'E'];

pub struct Claims<'a> {
    sources: &'a Sources,
    names: &'a Names,
    roles: &'a Roles<'a>,
    open: Option<Open>,
}

/// The claim that the next equation of the same display may join.
#[derive(Clone, Copy)]
struct Open {
    /// The file of its transcript.
    display: u32,
    /// The positions of its line and, unless that is unread, of its statement.
    line: usize,
    statement: Option<usize>,
}

fn is_joint(scope: &Scope) -> bool {
    matches!(scope, Scope::Solution(_) | Scope::Frequencies(_))
}

fn list(items: Vec<Expr>, span: Span) -> Expr {
    Expr::new(Kind::List(items)).at(span)
}

impl<'a> Claims<'a> {
    pub fn new(sources: &'a Sources, names: &'a Names, roles: &'a Roles<'a>) -> Claims<'a> {
        Claims { sources, names, roles, open: None }
    }

    pub fn add(
        &mut self,
        survey: &'a Survey,
        own: &[Definition<'a>],
        mut line: Line,
        lines: &mut Vec<Line>,
        statements: &mut Vec<Statement>,
    ) {
        let is_chain =
            line.error.is_none() || !line.sides.is_empty() && survey.problem.is_none() && !is_joint(&survey.scope);
        let claims = if is_chain { self.claims(survey, own, line.span) } else { Ok(Vec::new()) };
        let claims = claims.map_err(|error| line.error = line.error.take().or(Some(error))).unwrap_or_default();
        if let Some((scope, chain)) = claims.first() {
            let reading = Reading { survey, own, scope, chain, names: self.names, roles: self.roles };
            (line.doubt, line.note) = (reading.doubt(), reading.note());
        }
        let has_joint =
            claims.iter().any(|claim| is_joint(&claim.0)) || is_joint(&survey.scope) && line.error.is_some();
        let earlier = self.open.filter(|open| has_joint && open.display == line.span.file);
        let mut open = earlier.unwrap_or(Open { display: line.span.file, line: lines.len(), statement: None });
        for (scope, chain) in claims {
            if let Some(first) = open.statement.filter(|_| is_joint(&scope)) {
                join(&mut statements[first].item, chain);
                continue;
            }
            open.statement = open.statement.or(is_joint(&scope).then_some(statements.len()));
            // Each statement is known by its place.
            let span = if is_joint(&scope) { line.span } else { chain.span };
            line.statements.push(span);
            statements.push(Statement { item: Item::Claim(scope, chain), span });
        }
        self.open = if has_joint { Some(open) } else { self.open };
        let Some(first) = earlier.map(|earlier| &mut lines[earlier.line]) else { return lines.push(line) };
        first.span = first.span.to(line.span);
        first.statements.extend(line.statements);
        first.rows.truncate(1);
        (first.doubt, first.error) = (first.doubt.take().or(line.doubt), first.error.take().or(line.error));
    }

    fn side(&self, side: &Side) -> Result<Expr> {
        if side.is_const() {
            return Ok(Expr::builtin(Name::Const).at(side.span));
        }
        // The arguments of `L(q, q̇)` only say what it depends on.
        let is_energy =
            |name: &str| name.chars().count() == 1 && name.starts_with(ENERGIES) && !self.names.is_function(name);
        let has_own = side.head.as_ref().is_some_and(|head| {
            !head.arguments.is_empty()
                && is_energy(&head.name)
                && head.arguments.iter().any(|it| self.varies(it))
                && head.arguments.iter().all(|it| self.varies(it) || self.names.knows(it))
        });
        let tokens = if has_own { &side.tokens[..1] } else { &side.tokens[..] };
        let expr = Pass::new(self.sources, self.names, false).parse(tokens, |parser| {
            parser.in_claim = true;
            let expr = parser.expression()?;
            parser.note_amplitudes(&Chain { sides: vec![expr.clone()], comparisons: Vec::new(), span: side.span });
            Ok(expr)
        })?;
        check_potential(&expr, self.roles)?;
        check_held_arguments(&expr, self.roles, self.names)?;
        Ok(expr)
    }

    fn varies(&self, name: &str) -> bool {
        self.names.moves(name) || name == self.names.time() || self.roles.is_momentum(name)
    }

    fn claims(&self, survey: &Survey, own: &[Definition], span: Span) -> Result<Vec<(Scope, Chain)>> {
        let is_defined =
            |side: &Side| own.iter().any(|own| side.head.as_ref().is_some_and(|head| head.span == own.head.span));
        let is_left_out = |position: usize| {
            let is_equal = |side: &Side| side.link.is_none() || side.follows(Comparison::Equal);
            self.roles.rejected.contains_key(&survey.sides[position].span)
                && survey.sides[position..].iter().take(2).all(is_equal)
        };
        let kept =
            survey.sides.iter().enumerate().filter(|(position, side)| !is_defined(side) && !is_left_out(*position));
        let mut kept: Vec<&Side> = kept.map(|kept| kept.1).collect();
        kept.sort_by_key(|side| side.is_const());
        let mut scope = Scope::Always;
        if survey.has_prefix() {
            scope = Pass::new(self.sources, self.names, false).parse(&survey.equation.prefix, |parser| {
                parser.in_claim = true;
                parser.scope()
            })?;
        }
        if let Scope::Frequencies(state) = &scope {
            return self.frequencies(survey, state, span);
        } else if survey.sides.len() < 2 {
            self.side(&survey.sides[0])?;
        }
        let says_constant = own.iter().any(|own| self.says_constant(survey, own));
        if kept.len() + usize::from(says_constant) < 2 {
            return Ok(Vec::new());
        }
        let mut chain = self.chain(&kept)?;
        if says_constant {
            chain.sides.push(Expr::builtin(Name::Const).at(span));
            chain.comparisons.push(Comparison::Equal);
        }
        let last = &chain.sides[chain.sides.len() - 1];
        if chain.comparisons.contains(&Comparison::About) && matches!(scope, Scope::Always) && !is_rounded(last) {
            refuse!(chain.span, "`≈` needs the state near which it holds: put `lag: near {{ … }}:` before the display");
        }
        if let Scope::Near(_, order @ None) = &mut scope {
            let is_energy = survey.sides[0].name().is_some_and(|name| {
                name.split('_').next().is_some_and(|letter| letter.chars().count() == 1 && letter.starts_with(ENERGIES))
            });
            let written = degree(last, self.names).filter(|&degree| degree > 1 && self.names.coordinates.len() == 1);
            *order = survey.order.map(Into::into).or(written).or(is_energy.then_some(2));
        }
        if matches!(scope, Scope::Always) && self.is_motion(&chain) {
            scope = Scope::Solution(Box::new(Scope::Always));
        }
        let chain = if matches!(scope, Scope::Solution(_)) { as_solution(chain)? } else { chain };
        Ok(vec![(scope, chain)])
    }

    /// `m r² φ̇ = l`, of a new `l`, states a first integral. With `≡` it only gives a name.
    fn says_constant(&self, survey: &Survey, own: &Definition) -> bool {
        let side = survey.sides.iter().find(|side| side.head.as_ref().is_some_and(|head| head.span == own.head.span));
        let is_equals =
            side.and_then(|side| side.link.as_ref()).is_some_and(|link| self.sources.text(link.span) == "=");
        let varies = self.names.varies(&Expr::name(&own.head.name));
        own.is_on_the_right && is_equals && varies && !survey.sides.iter().any(Side::is_const)
    }

    fn chain(&self, sides: &[&Side]) -> Result<Chain> {
        let comparison = |side: &&Side| {
            use Comparison::*;
            [About, AtLeast, AtMost, Above, Below].into_iter().find(|&it| side.follows(it)).unwrap_or(Equal)
        };
        let span = sides.iter().fold(sides[0].span, |span, side| span.to(side.span));
        let comparisons = sides[1..].iter().map(comparison).collect();
        Ok(Chain { sides: sides.iter().map(|side| self.side(side)).collect::<Result<_>>()?, comparisons, span })
    }

    /// Whether it gives a coordinate or a momentum as a function of the time, which can only be a solution.
    fn is_motion(&self, chain: &Chain) -> bool {
        let (names, last) = (self.names, &chain.sides[chain.sides.len() - 1]);
        let is_state = |part: &Expr| {
            !part.is(Name::Time) && (names.variable(part).is_some() || names.variables_of(part).is_some())
        };
        let subject = chain.sides[0].rate_of().unwrap_or(&chain.sides[0]).as_name();
        let is_first =
            chain.sides[0].rate_of().is_none() && subject.is_some_and(|name| names.coordinates.contains(name));
        let goes_on = self.open.is_some_and(|open| open.display == chain.span.file);
        let has_time = last.any(|part| part.is(Name::Time)) && !last.any(is_state);
        (is_first || goes_on && subject.is_some_and(|name| self.varies(name))) && has_time && !names.has_constraints
    }

    /// Each name in front gives one, as in `ω₁ = ω₂ = …`. The rest of the chain holds at that state.
    fn frequencies(&self, survey: &Survey, state: &[Chain], span: Span) -> Result<Vec<(Scope, Chain)>> {
        let count = survey.sides[..survey.sides.len() - 1].iter().take_while(|side| side.head.is_some()).count();
        let (heads, rest) = survey.sides.split_at(count);
        if heads.is_empty() || survey.sides[1..=count].iter().any(|side| !side.follows(Comparison::Equal)) {
            refuse!(
                span,
                "under `frequencies`, each equation gives one of them or its square, as in `\\omega_1^2 = …`"
            );
        }
        let value = self.side(&rest[0])?;
        let values = heads.iter().flat_map(|side| &side.head).map(|head| head.solved(value.clone())).collect();
        let chain = Chain { sides: vec![list(values, value.span)], comparisons: Vec::new(), span };
        let mut claims = vec![(Scope::Frequencies(state.to_vec()), chain)];
        if rest.len() > 1 {
            claims.push((Scope::Given(state.to_vec()), self.chain(&rest.iter().collect::<Vec<_>>())?));
        }
        Ok(claims)
    }
}

/// Whether it is a number with digits to round to.
fn is_rounded(side: &Expr) -> bool {
    !side.any(|part| part.as_name().is_some()) && side.as_small_number() != Some(0)
}

/// That of a polynomial in the one variable of a system, as it is written.
fn degree(expr: &Expr, names: &Names) -> Option<usize> {
    let of_parts = || expr.children().into_iter().map(|part| degree(part, names)).collect::<Option<Vec<usize>>>();
    match &expr.kind {
        _ if !names.varies(expr) => Some(0),
        _ if names.is_coordinate(expr) => Some(1),
        Kind::Sum(_) => of_parts()?.into_iter().max(),
        Kind::Product(factors) if factors.iter().all(|(divides, it)| !divides || !names.varies(it)) => {
            Some(of_parts()?.iter().sum())
        }
        Kind::Power(base, power) => degree(base, names)?.checked_mul(power.as_small_number()?.into()),
        _ => None,
    }
    .filter(|&degree| degree <= limits::ORDER)
}

/// Adds the frequencies or the parts of a solution that a further equation gives.
fn join(item: &mut Item, more: Chain) {
    let Item::Claim(_, chain) = item else { return };
    chain.span = chain.span.to(more.span);
    for (own, more) in chain.sides.iter_mut().zip(more.sides) {
        if let (Kind::List(own), Kind::List(more)) = (&mut own.kind, more.kind) {
            own.extend(more);
        }
        own.span = chain.span;
    }
}

/// As lists of the left and the right sides of its links.
fn as_solution(chain: Chain) -> Result<Chain> {
    let Chain { sides, comparisons, span } = chain;
    if comparisons.iter().any(|&comparison| comparison != Comparison::Equal) {
        refuse!(span, "a solution is given with `=`; a condition on it goes in `given {{ … }}`");
    }
    let lists = [&sides[..sides.len() - 1], &sides[1..]].map(|items| list(items.to_vec(), span));
    Ok(Chain { sides: lists.into(), comparisons: vec![Comparison::Equal], span })
}
