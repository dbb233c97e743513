//! What `derive --steps` adds to a derivation, and how it is typeset. Expected values are closed forms from textbooks.

#[path = "../common/mod.rs"]
mod common;

mod equilibria;
mod typeset;

use lagrangian::{Derivation, Model};

fn worked(text: &str) -> Derivation {
    text.parse::<Model>().unwrap().worked_solution()
}

/// Whether the checker confirms all these claims about the model.
fn confirms(model: &str, claims: impl IntoIterator<Item = String>) -> bool {
    let claims: String = claims.into_iter().map(|claim| format!("\nexpect {claim}")).collect();
    let verdicts = format!("{model}{claims}").parse::<Model>().unwrap().check();
    !verdicts.claims.is_empty() && verdicts.claims.iter().all(|claim| claim.verdict.holds())
}

#[test]
fn hamiltons_equations_have_the_forces_in_momenta() {
    let damped = worked("T = m/2*dot(x)^2, V = k/2*x^2, dissipation = c/2*dot(x)^2");
    assert_eq!(damped.hamilton_equations, ["dot(x) = p_x/m", "dot(p_x) = -c*p_x/m - k*x"]);
    for model in [
        "T = m/2*(dot(r)^2 + r^2*dot(phi)^2), V = -k/r",
        "L = m/2*(dot(x)^2 + dot(y)^2) + q*B*x*dot(y)",
        "T = m/2*(dot(x)^2 + dot(y)^2), V = m*g*y, constraint y = a*x^2",
    ] {
        let equations = worked(model).hamilton_equations;
        assert!(equations.len() == 4 && confirms(model, equations.clone()), "{equations:?}");
    }
}

#[test]
fn a_model_that_is_given_by_its_hamiltonian_begins_with_it() {
    let titles = |model: &str| worked(model).sections().into_iter().map(|section| section.title).collect::<Vec<_>>();
    let (first, last) =
        (["Hamiltonian", "Hamilton's equations"], ["Equations of motion", "Conserved", "Equilibria and frequencies"]);
    assert_eq!(titles("H = p_x^2/(2*m) + k/2*x^2"), [&first[..], &["Momenta", "The Lagrangian"], &last].concat());
    let relativistic = "H = sqrt(p_x^2*c^2 + m^2*c^4) + k/2*x^2";
    assert_eq!(titles(relativistic), [&first[..], &last].concat());
    assert_eq!(worked(relativistic).equilibria.unwrap().found[0].squared_frequencies, ["k/m"]);
    // It rests at p = π too.
    assert!(!worked("H = x^2 - cos(p_x)").equilibria.unwrap().complete);
}

#[test]
fn only_a_worked_solution_has_them() {
    let derivation = "T = m/2*dot(x)^2, V = k/2*x^2".parse::<Model>().unwrap().derivation();
    assert!(derivation.hamilton_equations.is_empty() && derivation.equilibria.is_none());
}
