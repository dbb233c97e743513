use crate::browser::{PRELUDE, title_of};
use crate::{RUNS_OFF, SPRING, cancel_past, example, go_on, model, until};
use lagrange_pictures::report;

#[test]
fn a_model_s_text_stays_text() {
    let hostile = model(&format!("# </script><script>alert(1)</script>\n{SPRING}"));
    let page = report(&hostile, "<img src=x onerror=alert(1)>", &until(1.0), go_on).unwrap().html;
    assert!(page.contains("&lt;/script&gt;") && !page.contains("<script>alert") && !page.contains("<img"));
}

#[test]
fn a_model_that_cannot_run_or_fails_still_gets_its_report() {
    let symbolic = report(&model("functions { f }, T = dot(x)^2, V = f(x)"), "a", &until(10.0), go_on).unwrap();
    assert!(symbolic.html.contains("no motion") && symbolic.html.contains("<math"));
    assert!(symbolic.failure.is_none() && symbolic.warnings[0].contains("no motion"));

    let failed = report(&model(RUNS_OFF), "b", &until(10.0), go_on).unwrap();
    assert!(failed.html.contains("motion so far") && failed.html.contains("<math"));
    assert!(failed.failure.is_some() && failed.warnings.is_empty());
}

#[test]
fn a_report_can_be_cancelled_at_any_stage() {
    for share in [0.1, 0.7, 0.85] {
        assert!(report(&model(SPRING), "a", &until(20.0), cancel_past(share)).unwrap_err().is_cancelled());
    }
}

#[test]
fn the_report_plays_in_a_browser() {
    let page = report(&example("hoop"), "hoop", &until(10.0), go_on).unwrap().html;
    assert!(page.len() < 1_000_000);
    let driven = page.replacen("<head>", &format!("<head><script>{PRELUDE}{}</script>", include_str!("drive.js")), 1);
    let Some(found) = title_of(&driven, &[]) else { return };
    assert_eq!(found, "plays pauses scene-moves cursor-moves errors:0 requests:0");
}
