//! What is left of an equation beside its definitions is a claim. Under `solution` and `frequencies`, a display is one.

use super::draft::Line;
use super::roles::{Definition, Roles};
use super::supplied::check_potential;
use super::survey::{Pass, Side, Survey};
use crate::builtin::{Function, Name};
use crate::source::refuse;
use crate::syntax::ast::{Chain, Comparison, Expr, Item, Kind, Scope, Statement};
use crate::syntax::names::Names;
use crate::{Result, Sources, Span};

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
        own: &[Definition],
        mut line: Line,
        lines: &mut Vec<Line>,
        statements: &mut Vec<Statement>,
    ) {
        let claims = if line.error.is_none() { self.claims(survey, own, line.span) } else { Ok(Vec::new()) };
        let claims = claims.map_err(|error| line.error = Some(error)).unwrap_or_default();
        line.doubt = self.doubt(survey, &claims);
        let is_joint = |scope: &Scope| matches!(scope, Scope::Solution(_) | Scope::Frequencies(_));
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
            !head.arguments.is_empty() && is_energy(&head.name) && head.arguments.iter().all(|it| self.varies(it))
        });
        let tokens = if has_own { &side.tokens[..1] } else { &side.tokens[..] };
        let expr = Pass::new(self.sources, self.names, false).parse(tokens, |parser| {
            parser.in_claim = true;
            let expr = parser.expression()?;
            parser.note_amplitudes(&Chain { sides: vec![expr.clone()], comparisons: Vec::new(), span: side.span });
            Ok(expr)
        })?;
        check_potential(&expr, self.roles)?;
        Ok(expr)
    }

    fn varies(&self, name: &str) -> bool {
        self.names.moves(name) || name == self.names.time() || self.roles.is_momentum(name)
    }

    fn claims(&self, survey: &Survey, own: &[Definition], span: Span) -> Result<Vec<(Scope, Chain)>> {
        let is_defined =
            |side: &Side| own.iter().any(|own| side.head.as_ref().is_some_and(|head| head.span == own.head.span));
        let mut kept: Vec<&Side> = survey.sides.iter().filter(|side| !is_defined(side)).collect();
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
        if kept.len() < 2 {
            return Ok(Vec::new());
        }
        let chain = self.chain(&kept)?;
        let is_rounded = chain.comparisons.contains(&Comparison::About);
        if is_rounded && matches!(scope, Scope::Always) && (self.names.varies(&chain.sides[0]) || !is_number(&chain)) {
            refuse!(chain.span, "`≈` needs the state near which it holds: put `lag: near {{ … }}:` before the display");
        }
        if let Scope::Near(_, order @ None) = &mut scope {
            let is_energy = survey.sides[0].name().is_some_and(|name| {
                name.split('_').next().is_some_and(|letter| letter.chars().count() == 1 && letter.starts_with(ENERGIES))
            });
            *order = survey.order.or(is_energy.then_some(2)).map(Into::into);
        }
        if matches!(scope, Scope::Always) && self.is_motion(&chain) {
            scope = Scope::Solution(Box::new(Scope::Always));
        }
        let chain = if matches!(scope, Scope::Solution(_)) { as_solution(chain)? } else { chain };
        Ok(vec![(scope, chain)])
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

    fn doubt(&self, survey: &'a Survey, claims: &[(Scope, Chain)]) -> Option<String> {
        let (scope, chain) = claims.first()?;
        if survey.equation.is_conditional {
            return Some("the condition in words is not read; say it with `lag: given { … }:` or `near`".into());
        }
        let (names, first) = (self.names, &chain.sides[0]);
        let is_constant = |side: &Expr| !names.varies(side) && !side.is(Name::Const);
        let gives_constant =
            matches!(scope, Scope::Always) && chain.comparisons == [Comparison::Equal] && is_constant(&chain.sides[1]);
        let name = first.as_name().filter(|name| gives_constant && survey.sides[0].name() == Some(name));
        if let Some(name) = name.filter(|name| {
            !names.definitions.contains(*name)
                && is_constant(first)
                && first.as_builtin().is_none()
                && !self.varies(name)
                && *name != "H"
        }) {
            return Some(format!(
                "`{name}` is a parameter, so this is a condition or a value; use it with `lag: given {{ … }}:`"
            ));
        } else if name == Some("T") && chain.sides[1].any(|part| part.is(Name::Pi)) {
            return Some("`T` is the kinetic energy here; a period needs another name".into());
        }
        if let Some(held) = self.operands(chain).into_iter().find(|own| self.roles.is_held(own)) {
            return Some(format!(
                "`{}` is taken as a constant under `∂`; write its formula in its place",
                held.head.name
            ));
        }
        self.hides_velocities(chain).map(|(function, held)| {
            format!("`∂` holds the velocities in `{function}` fixed; to hold `{held}` instead, say `lag: conserved {held} = …`")
        })
    }

    /// The definitions that stand alone under a `∂`, apart from the energies.
    fn operands(&self, chain: &Chain) -> Vec<Definition<'a>> {
        let (roles, mut operands) = (self.roles, Vec::new());
        for side in &chain.sides {
            side.walk(&mut |part| {
                if let Kind::Call(Function::Diff, arguments) = &part.kind {
                    let name = arguments[0].as_name().filter(|name| roles.energy(name).is_none());
                    operands.extend(name.and_then(|name| roles.definitions.get(name)));
                }
            });
        }
        operands
    }

    /// A name under `∂` that is written without velocities, and a name in it that has some and is not held.
    fn hides_velocities(&self, chain: &Chain) -> Option<(&'a str, &'a str)> {
        let (roles, own) = (self.roles, self.operands(chain).into_iter().find(|own| own.value.order == 0)?);
        let has_velocities = |name: &&str| {
            roles.definitions.get(name).is_some_and(|inner| inner.value.order > 0 && !roles.is_held(inner))
        };
        Some((&own.head.name, roles.reach(own.value).into_iter().find(has_velocities)?))
    }
}

fn is_number(chain: &Chain) -> bool {
    chain.sides.last().is_some_and(|last| !last.any(|part| part.as_name().is_some()))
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
