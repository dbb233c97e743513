//! What the tapes hold for first-order states.

use lagrange_sym::compiling::SharedCompiler;
use lagrange_sym::{Equations, Origin, Settings, Sources};
use lagrange_tape::{Compiled, Level, Quantity, StartKind};

fn compiled(text: &str, settings: &Settings) -> Compiled {
    let (origin, mut sources) = (Origin { name: "model", text, folder: ".".as_ref() }, Sources::default());
    let equations = Equations::read(&origin, settings, &mut sources).unwrap();
    SharedCompiler::new(equations, sources).compiled()
}

#[test]
fn rates_stand_between_the_accelerations_and_the_multipliers() {
    // Held together, both fall at z/2, and so the multiplier is z/2.
    let text = "coords { x, y }, states { z, w }, T = (dot(x)^2 + dot(y)^2)/2, V = z*x, constraint x = y
        rate z = 3*abs(w), rate w = 10*lambda + ddot(x)";
    let model = compiled(text, &Settings::default());
    let layout = model.description.layout();
    let mut frame = vec![0.0; layout.size()];
    frame[layout.coordinates()].fill(5.0);
    frame[layout.first_order()].copy_from_slice(&[4.0, -1.0]);
    frame[layout.masks()].fill(1.0);
    frame[layout.signs()].copy_from_slice(&[-1.0]);
    let unknowns = [-2.0, -2.0, 3.0, 18.0, 2.0];
    assert_eq!(model.tape(Quantity::Accelerations).evaluate(&frame, &[])[..5], unknowns);
    frame[layout.unknowns()].copy_from_slice(&unknowns);
    assert_eq!(model.tape(Quantity::Residual).evaluate(&frame, &[]), [0.0; 3]);
    assert_eq!(model.tape(Quantity::Power).evaluate(&frame, &[]), [5.0 * 3.0]);
    frame[layout.multipliers()].fill(1.0);
    assert_eq!(model.tape(Quantity::Rates).evaluate(&frame, &[]), [3.0, 8.0]);
}

#[test]
fn a_start_from_outside_keeps_only_the_equations_that_can_still_move_an_entry() {
    let text = "states { z, w }, T = dot(x)^2/2, rate z = x - z, rate w = 1, initial { w = 2, T = 1, dot(z) = 0 }";
    let model = compiled(text, &Settings { at: vec!["x = 1, dot(x) = 3".into()], ..Settings::default() });
    let kinds: Vec<StartKind> = model.description.start.iter().map(|item| item.kind).collect();
    assert_eq!(
        kinds,
        [StartKind::Given(3), StartKind::Equation(Level::Velocity), StartKind::Given(0), StartKind::Given(1)]
    );
}
