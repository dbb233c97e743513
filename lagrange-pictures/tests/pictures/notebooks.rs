use crate::browser::{PRELUDE, title_of};
use crate::{SPRING, example, model};
use lagrange_pictures::{player, typeset_derivation, typeset_verdicts};
use lagrangian::{Model, System};

fn played(model: &Model, until: f64) -> String {
    player(model, &model.simulate().until(until).unwrap()).unwrap()
}

#[test]
fn a_claim_s_text_stays_text() {
    let claims = "\nexpect ddot(x) = (k # <img src=x onerror=alert(1)>\n) * x\nexpect along motion: x = cos(t)";
    let html = typeset_verdicts(&model(&format!("{SPRING}{claims}")).check());
    assert!(html.contains("&lt;img") && !html.contains("<img"), "{html}");
    assert!(html.contains(">wrong</strong>") && html.contains("<code>along motion</code>"));

    let named = Model::reader().text("<img>", SPRING).unwrap();
    assert!(typeset_verdicts(&named.check()).contains("Warning: &lt;img&gt; has no claims"));
}

#[test]
fn factors_do_not_run_together() {
    let verdicts =
        model("params { k = 1, ΔE = 1 }, T = dot(x)^2/2, V = k/2*x^2, expect ddot(x) = -2*(1/2)*k*x*ΔE").check();
    assert_eq!(verdicts.claims[0].latex[1], "= -2 \\cdot \\frac{1}{2} k x \\, \\Delta E");
}

#[test]
fn pieces_leave_the_page_alone() {
    let hoop = example("hoop");
    for piece in [typeset_derivation(&hoop.worked_solution()), typeset_verdicts(&hoop.check()), played(&hoop, 2.0)] {
        assert!(piece.contains("<math") || piece.contains("<iframe"));
        assert!([" id=\"", "<script", "<h2", "<h3", " src=", "url("].iter().all(|foreign| !piece.contains(foreign)));
        let style = piece.split("<style>").nth(1).unwrap().split("</style>").next().unwrap();
        let mut rules = style.lines().filter(|line| line.contains('{'));
        assert!(rules.all(|rule| rule.trim_start_matches("div").starts_with(".lagrange-piece ")));
    }
}

#[test]
fn a_player_is_of_modest_size() {
    for (name, until) in [("double_pendulum", 100.0), ("spring_pendulum", 20.0), ("top", 5.0), ("chain", 10.0)] {
        let size = played(&example(name), until).len();
        assert!(size < 600_000, "{name}: {size}");
    }
}

#[test]
fn players_that_are_inserted_late_play_side_by_side() {
    let spy = "setTimeout(() => parent.postMessage(`${document.getElementById('time').value > 0 ? 'plays' : 'rests'}:${errors}`, '*'), 1000)";
    let hoop = example("hoop");
    let pieces = [played(&hoop, 2.0), played(&model(SPRING), 5.0), played(&hoop, 0.0), played(&model(SPRING), 0.0)];
    let spied = pieces.concat().replace("&lt;head&gt;", &format!("<head><script>{PRELUDE}{spy}</script>"));
    let page = format!(
        "<!doctype html><meta charset=utf-8><title></title><body><script>const pieces = {};\n{}</script>",
        serde_json::to_string(&spied).unwrap().replace('<', "\\u003c"),
        include_str!("insert.js")
    );
    let Some(found) = title_of(&page, &[]) else { return };
    assert_eq!(found, "plays:0 plays:0 rests:0 rests:0");
    assert_eq!(title_of(&page, &["--force-prefers-reduced-motion"]).unwrap(), ["rests:0"; 4].join(" "));
}
