//! Mechanisms that are built without text.

use lagrange_sym::algebra::{Fun, Id, Symbol};
use lagrange_sym::compiling::SharedCompiler;
use lagrange_sym::mechanism::{Builder, Energies, Event, Relation};
use lagrange_sym::printing::{Detail, Notation};
use lagrange_sym::{Equations, Result, Sources};
use lagrange_tape::{Quantity, StartKind};

/// A point of mass m = 2 in the plane, under a weight of 3 m. Gives x and y.
fn point(builder: &mut Builder) -> Result<[Id; 2]> {
    let position = [builder.coordinate("x")?, builder.coordinate("y")?];
    let m = builder.parameter("m", Some(Id::TWO))?;
    let graph = builder.graph();
    let velocity = position.map(|part| graph.rate(part));
    let (half_mass, square, three) = (graph.mul(Id::HALF, m), graph.dot(&velocity, &velocity), graph.fraction(3, 1));
    let weight = graph.mul(three, m);
    let energies = Energies::Parts { kinetic: graph.mul(half_mass, square), potential: graph.mul(weight, position[1]) };
    builder.energies(energies)?;
    Ok(position)
}

#[test]
fn a_pushed_pendulum_has_its_closed_form() -> Result<()> {
    let mut builder = Builder::default();
    let [x, y] = point(&mut builder)?;
    let push = builder.parameter("F", None)?;
    let square = builder.graph().dot(&[x, y], &[x, y]);
    let circle = builder.graph().sub(square, Id::ONE);
    builder.constraint(Some("rod"), &[circle], Relation::Equal)?;
    builder.force(&[x, y], &[push, Id::ZERO])?;
    for item in builder.start_items(&[(y, Id::MINUS_ONE)], Relation::About)? {
        builder.start(item)?;
    }
    let mut equations = Equations::new(builder.finish()?)?;
    let text = equations.worked(Detail::Equations).bare(Notation::Plain);
    assert!(text.contains("x^2 + y^2 = 1"), "{text}");

    let compiled = SharedCompiler::new(equations, Sources::default()).compiled();
    assert_eq!(compiled.description.parameters, ["m", "F"]);
    assert_eq!(compiled.description.start[0].kind, StartKind::Guess(1));
    let (layout, m, force, angle, spin) = (compiled.description.layout(), 2.0, 5.0, 0.7_f64, 1.3);
    let (sin, cos) = angle.sin_cos();
    let mut frame = vec![0.0; layout.size()];
    frame[..4].copy_from_slice(&[sin, -cos, spin * cos, spin * sin]);
    frame[layout.masks()].fill(1.0);
    let got = compiled.tape(Quantity::Accelerations).evaluate(&frame, &[m, force]);
    let (turning, inward) = (force / m * cos - 3.0 * sin, spin * spin);
    let tension = m * inward + 3.0 * m * cos + force * sin;
    let want = [turning * cos - inward * sin, turning * sin + inward * cos, -tension / 2.0];
    assert!(got.iter().zip(want).all(|(got, want)| (got - want).abs() < 1e-13), "{got:?} is not {want:?}");
    Ok(())
}

type Step = fn(&mut Builder, Id) -> Result<()>;

fn symbol(builder: &mut Builder, symbol: Symbol) -> Id {
    builder.graph().symbol(symbol)
}

#[test]
fn invalid_parts_are_refused() {
    let cases: &[(&str, Step)] = &[
        ("`x` is already defined", |builder, _| builder.parameter("x", None).map(drop)),
        ("`t` is the time", |builder, _| builder.coordinate("t").map(drop)),
        ("cannot be empty", |builder, _| builder.input("").map(drop)),
        ("letters, digits and `_`", |builder, _| builder.coordinate("a */ b").map(drop)),
        ("must be a constant", |builder, x| builder.parameter("k", Some(x)).map(drop)),
        ("not a finite number", |builder, _| {
            let infinite = builder.graph().recip(Id::ZERO);
            builder.parameter("k", Some(infinite)).map(drop)
        }),
        ("energies are already given", |builder, x| builder.energies(Energies::Lagrangian(x))),
        ("a force cannot depend on an acceleration", |builder, x| {
            let acceleration = symbol(builder, Symbol::Coordinate(0, 2));
            builder.force(&[x], &[acceleration])
        }),
        ("depends on no coordinate", |builder, x| builder.force(&[Id::ONE], &[x])),
        ("the force has 2", |builder, x| builder.force(&[x], &[x, x])),
        ("involves no coordinate", |builder, _| builder.constraint(None, &[Id::ONE], Relation::Equal)),
        ("must be linear", |builder, x| {
            let velocity = builder.graph().rate(x);
            let sine = builder.graph().apply(Fun::Sin, velocity);
            builder.constraint(None, &[sine], Relation::Equal)
        }),
        ("one-sided constraint cannot depend on a velocity", |builder, x| {
            let velocity = builder.graph().rate(x);
            builder.constraint(None, &[velocity], Relation::AtLeast)
        }),
        ("no one-sided constraint `wall`", |builder, _| builder.restitution("wall", Id::HALF)),
        ("`z` has no rate", |builder, _| builder.state("z").map(drop)),
        ("no such first-order state", |builder, x| builder.rate(0, x)),
        ("`x` is already given", |builder, x| {
            let items = builder.start_items(&[(x, Id::ONE), (x, Id::TWO)], Relation::Equal)?;
            items.into_iter().try_for_each(|item| builder.start(item))
        }),
        ("that it does not have", |builder, _| {
            let function = symbol(builder, Symbol::Multiplier(0, 0));
            builder.event(Event {
                name: "slack".into(),
                stops: false,
                function,
                condition: Id::ONE,
                actions: Vec::new(),
            })
        }),
        ("that it does not have", |builder, _| {
            let stranger = symbol(builder, Symbol::Coordinate(2, 1));
            builder.dissipation(stranger)
        }),
    ];
    for (words, step) in cases {
        let mut builder = Builder::default();
        let [x, _] = point(&mut builder).unwrap();
        let error = step(&mut builder, x).and_then(|()| builder.finish()).err().expect(words);
        assert!(error.message.contains(words) && error.span.is_none(), "{words}: {error:?}");
    }
}

#[test]
fn a_mechanism_needs_energies_and_coordinates() {
    let refusal = |builder: Builder| builder.finish().err().unwrap().message;
    assert!(refusal(Builder::default()).contains("no kinetic energy"));
    let mut builder = Builder::default();
    builder.energies(Energies::Lagrangian(Id::ONE)).unwrap();
    assert!(refusal(builder).contains("no coordinates"));
}
