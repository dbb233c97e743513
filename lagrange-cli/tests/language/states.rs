//! First-order states.

use crate::{accelerates, gives, judges, refuses, values};
use serde_json::json;

const MOTOR: &str = "coords { x }, states { i }, params { J = 2, K = 3, R = 4, La = 0.5 }, inputs { u = 12 }
    T = J/2*dot(x)^2, force x = K*i, rate i = (u - R*i - K*dot(x))/La";
const FREE: &str = "T = dot(x)^2/2";

#[test]
fn states_are_neither_coordinates_nor_parameters() {
    let has = |states: &[&str], parameters: &[&str]| json!({ "coordinates": ["x"], "states": states, "parameters": parameters });
    gives(
        "derive",
        FREE,
        &[
            ("rate z = -k*z, states { z, a }, rate a = dot(z), output y = dot(a)", has(&["z", "a"], &["k"])),
            (
                "const N = 2, states { z[0...N] }, rate z[0] = x, for i in 1...N { rate z[i] = z[i - 1] }",
                has(&["z0", "z1", "z2"], &[]),
            ),
            ("states { θ₁, T }, rate θ₁ = -aθ₁, rate T = 1", has(&["theta1", "T"], &["a"])),
            (r"states { $\psi$, I }, rate $\psi = \frac{I}{c} \\ I = \dot\psi$", has(&["psi", "I"], &["c"])),
            ("states { z }, rate z = 1, V = z*x, expect z' = dz/dt = diff(z, t) = ż = z_dot", has(&["z"], &[])),
        ],
    );
}

#[test]
fn the_words_states_and_rate_are_names_elsewhere() {
    accelerates(
        "T = dot(x)^2/2, initial { x = 1 }",
        &[
            ("params { rate = 2, states = 3 }, V = states rate (x)", -6.0),
            ("let rate = 2, output states = rate x, V = states", -2.0),
        ],
    );
    gives(
        "derive",
        "T = dot(rate)^2 + dot(states)^2",
        &[("force rate = 1", json!({ "coordinates": ["rate", "states"] }))],
    );
    refuses("derive", FREE, &[("rate = 3", "write `let rate = …`"), ("state { z }", "did you mean `states`")]);
}

#[test]
fn derive_shows_each_rate_with_the_others_put_in() {
    gives(
        "derive",
        "T = dot(x)^2/2, states { z, w }, rate z = -z",
        &[
            (
                "rate w = ddot(z), force x = dot(z)",
                json!({ "equations": [r"ddot\(x\) = -z", r"dot\(z\) = -z", r"dot\(w\) = z"] }),
            ),
            ("rate w = 0, V = z*x", json!({ "conserved": [] })),
            ("rate w = 0, V = w*x", json!({ "conserved": [".*w.*"] })),
        ],
    );
}

#[test]
fn each_state_has_one_rate() {
    refuses(
        "derive",
        FREE,
        &[
            ("states { z }", "`z` has no rate"),
            ("rate z = 1", "`z` is given a rate, but is not a first-order state"),
            ("rate x = 1", "not a first-order state"),
            ("states { z }, rate z = 1, rate z = 1", "already given"),
            ("states { z }, rate z = dot(z)", "cycle"),
            ("states { z, w }, rate z = dot(w), rate w = ddot(z)", "cycle"),
            ("states { z }, rate z = [1, 2]", "scalar"),
            ("states { z = 1 }, rate z = 1", "`initial`"),
            ("states { z, z }, rate z = 1", "already defined"),
            ("states { x_dot }", "expected a name"),
            ("states { z[0...2000] }", "limit of 2000 first-order states"),
        ],
    );
}

#[test]
fn a_state_is_refused_where_it_would_need_inertia() {
    refuses(
        "derive",
        "states { z }, inputs { u }",
        &[
            ("rate z = 1, T = z*dot(x)^2", "a momentum depends on a first-order state"),
            ("rate z = 1, T = dot(x)^2 + dot(z)^2", "an energy cannot depend on the rate of a first-order state"),
            ("rate z = 1, T = dot(x)^2, dissipation = dot(z)^2", "rate of a first-order state"),
            ("rate z = 1, T = dot(x)^2, constraint x = z", "a constraint cannot depend on a first-order state"),
            ("rate z = 1, T = dot(x)^2, force z = 1", "not a coordinate"),
            ("rate z = ddot(x), T = dot(x)^2, force x = dot(z)", "a force cannot depend on an acceleration"),
            ("rate z = dot(u), T = dot(x)^2", "a rate cannot depend on the rate of an input"),
        ],
    );
    refuses("derive --set i=1", MOTOR, &[("", "`i` is a state; its start is changed with `--at`")]);
}

#[test]
fn in_a_claim_a_rate_is_an_equation_of_motion() {
    judges(
        MOTOR,
        &[
            ("La*dot(i) + R*i + K*dot(x) = u", "motion"),
            ("identically: La*dot(i) + R*i + K*dot(x) = u", "wrong"),
            ("dot(i^2) = 2*i*dot(i)", "nothing"),
            ("La*ddot(i) + R*dot(i) + K^2/J*i = dot(u)", "motion"),
            ("J*dot(ddot(x)) = K*dot(i)", "motion"),
            ("T + La/2*i^2 - W = const, states { W }, rate W = u*i - R*i^2", "motion"),
            ("T = const", "wrong"),
            ("given { dot(i) = 0, dot(x) = 0 }: i = u/R", "motion"),
            ("near { i = 2 }: i^2 = 4*i - 4", "motion"),
            ("near { i = 2 }: i = 2", "wrong"),
            ("near { dot(i) = 0, dot(x) = 0 }: (i - u/R)^2 = 0", "motion"),
            ("dot(P) = K*i, states { P }, rate P = J*ddot(x)", "motion"),
        ],
    );
    let named = json!({ "claims": [{ "counterexample": { "i": 1 } }] });
    crate::table("check", MOTOR, [("expect given { i = 1 }: ddot(x) = 0".into(), 1, named)]);
}

#[test]
fn a_start_gives_a_state_or_solves_for_it() {
    values(&format!("{MOTOR}, initial {{ i = 2, dot(x) = 1 }}"), &[("i", 2.0), ("dot(i)", 2.0), ("ddot(x)", 3.0)]);
    values(MOTOR, &[("i, states { z }, rate z = 1, initial { dot(i) = 0, dot(x) = 0 }", 3.0), ("i", 0.0)]);
}

#[test]
fn a_claim_along_the_motion_follows_the_states() {
    judges(
        "T = dot(x)^2/2, states { z }, rate z = 1 - z",
        &[("along motion: z = 1 - exp(-t) = 1 - dot(z)", "motion"), ("along motion: z = dot(z)", "wrong")],
    );
}
