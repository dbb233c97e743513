//! Claims that fail only on a narrow feature, which is hard to get to.

use lagrange_sym::claims::{Outcome, outcomes};
use lagrange_sym::{Equations, Origin, Settings, Sources};
use std::path::Path;

const SPRINGS: &str = "params { m = 2, k = 5 }, T = m/2*(dot(x)^2 + dot(y)^2), V = k/2*(x^2 + y^2)";
const ROD: &str = "params { m0 = 1.3, m = 1, l = 2e-3, g = 98.1 }, T = m/2*(dot(x)^2 + dot(y)^2), V = m*g*y
    constraint x^2 + y^2 = l^2";
/// Each is 1 where `U` vanishes, and 0 or next to it elsewhere.
const PEAKS: [&str; 3] = ["max(0, 1 - abs(1e4*(U)))", "max(0, 1 - (1e4*(U))^2)", "exp(-(1e5*(U))^2)"];
/// 1, in a form that `f64` cannot work out.
const BLURRED_ONE: &str = "(cosh(30*(x + 3))^2 - sinh(30*(x + 3))^2)";

fn outcome(model: &str, claim: &str) -> Outcome {
    let text = format!("{model}\nexpect {claim}");
    let origin = Origin { name: "sheet", text: &text, folder: Path::new("") };
    let equations = Equations::read(&origin, &Settings::default(), &mut Sources::default()).unwrap();
    outcomes(&equations, None, false).pop().flatten().unwrap()
}

/// The sides that the counterexample shows must differ in their first six digits.
#[track_caller]
fn assert_shown_wrong(model: &str, claim: &str) {
    let Outcome::Wrong(refutation) = outcome(model, claim) else { panic!("{claim}: {:?}", outcome(model, claim)) };
    let size = refutation.left.abs().max(refutation.right.abs());
    assert!((refutation.left - refutation.right).abs() > 1e-6 * size, "{claim}: {}", refutation.example());
}

/// `truth` holds, and `zero` vanishes somewhere in its scope.
#[track_caller]
fn assert_peaks_are_found(model: &str, truth: &str, zero: &str) {
    assert!(outcome(model, truth).holds(), "{truth}");
    for peak in PEAKS {
        assert_shown_wrong(model, &format!("{truth} + {}", peak.replace('U', zero)));
    }
}

#[test]
fn on_another_branch_of_the_conditions() {
    for (given, zero) in [
        ("sin(x) = 0", "x - 15.707963"),
        ("sin(x) = 0", "atan(x) - atan(15.707963)"),
        ("sin(x) = 0", "x + y^2 + 125.663706"),
        ("sin(x) = 0, sin(y) = 0", "x + y - 94.24778"),
    ] {
        assert_peaks_are_found(SPRINGS, &format!("given {{ {given} }}: m*ddot(x) = -k*x"), zero);
    }
    // Beside the branch on which the bob is at rest, there is one on which the rod is level.
    let at_rest = "given { m*dot(x)^2 = 0 }: x*ddot(y) = y*ddot(x) - g*x + abs(dot(x))/10";
    assert_peaks_are_found(ROD, at_rest, "x/l - 0.841470984807897");
    let tent = "abs(1 - abs(U)) + 1 - abs(U)".replace('U', "1e4*(x/l - 0.841470984807897)");
    assert_shown_wrong(ROD, &format!("{at_rest} + ({tent})/100"));
}

#[test]
fn beyond_a_plateau() {
    for zero in [
        "exp(-100*(x - 3)^2) - 0.7788",
        "max(min(x, 2.01), 2) - 2.005",
        "max(min(x^3 + x*y, 2.01), 2) - 2.0037",
        "1/(1 + exp(-200*(x*y - 2))) - 0.549833997312478",
    ] {
        assert_peaks_are_found(SPRINGS, "m*ddot(x) = -k*x", zero);
    }
}

#[test]
fn among_many_kinks() {
    let nothing = "sum(i in 1...40, abs(x - i) - max(x - i, i - x))";
    assert_peaks_are_found(SPRINGS, &format!("m*ddot(x) + {nothing} = -k*x"), "y - 2.345");
}

#[test]
fn more_kinks_than_can_be_searched_leave_a_claim_undecided() {
    let claim = |count: usize| format!("atanh(tanh(x)) + sum(i in 1...{count}, max(0, cos(y) - i - 1)) = x");
    assert!(matches!(outcome(SPRINGS, &claim(5)), Outcome::Agrees { .. }));
    assert!(matches!(outcome(SPRINGS, &claim(401)), Outcome::Undecided(_)));
}

#[test]
fn a_counterexample_lies_where_the_gap_shows() {
    // The bump's tail makes these wrong everywhere, and the top of some lies in only one case of the condition.
    for (scope, zero) in [("", "x - 3.3"), ("given { x*y = 0 }:", "x - 3.3"), ("given { x*y = 0 }:", "y - 3.3")] {
        assert_peaks_are_found(SPRINGS, &format!("{scope} m*ddot(x)*{BLURRED_ONE} = -k*x"), zero);
    }
    let momentum = "((k + m)*dot(x) + m*l*dot(y)*cos(y))";
    let room = format!("(-2.7651175565208 - {momentum})");
    let cart = format!(
        "params {{ m0 = 1.3, k = 4e4, m = 1e4, l = 5e-10, g = 9.81e3 }}
         T = (k + m)/2*dot(x)^2 + m*l*dot(x)*dot(y)*cos(y) + m/2*l^2*dot(y)^2, V = -m*g*l*cos(y), assume {room} > 0"
    );
    let truth =
        format!("l*ddot(y)*(cosh(30*y)^2 - sinh(30*y)^2) = -g*sin(y) - ddot(x)*cos(y) + 100*(abs({room}) - {room})");
    let bump = format!("1000*exp(-(1e4*({momentum} + 2.7751175565208))^2)");
    assert_shown_wrong(&format!("{cart}\nexpect {truth}"), &format!("{truth} + {bump}"));
}
