use crate::{RUNS_OFF, SPRING, cancel_past, example, go_on, model, until};
use lagrange_pictures::{Plot, plot_motion};
use lagrangian::{Axis, System};

/// The points of the first curve, in the SVG's units.
fn curve(svg: &str) -> Vec<[f64; 2]> {
    let line = svg.lines().find(|line| line.starts_with("<polyline") && line.contains("#0072B2")).unwrap();
    let points = line.split("points=\"").nth(1).unwrap().split('"').next().unwrap();
    let point = |text: &str| <[&str; 2]>::from(text.split_once(',').unwrap()).map(|number| number.parse().unwrap());
    points.split_whitespace().map(point).collect()
}

#[test]
fn a_spring_draws_a_cosine() {
    let points = curve(&Plot::new().draw(&model(SPRING), &until(std::f64::consts::PI), go_on).unwrap().svg);
    let [left, top] = points[0];
    let [right, bottom] = points[points.len() - 1];
    assert!(points.len() > 16 && right - left > 1000.0 && bottom - top > 1000.0);
    for [x, y] in points {
        let cosine = (std::f64::consts::PI * (x - left) / (right - left)).cos();
        assert!((top + (bottom - top) * (1.0 - cosine) / 2.0 - y).abs() < 3.0);
    }
}

#[test]
fn an_expression_stays_text() {
    let svg = Plot::new().y("x # </text><script>").draw(&model(SPRING), &until(1.0), go_on).unwrap().svg;
    assert!(svg.contains("&lt;script&gt;") && !svg.contains("<script"));
}

#[test]
fn a_kept_motion_makes_the_same_plot_as_its_run() {
    let pendulum = example("double_pendulum");
    let motion = pendulum.simulate().until(2.0).unwrap();
    let drawn = |plot: Plot| plot.draw(&pendulum, &until(2.0), go_on).unwrap().svg;
    assert!(plot_motion(&pendulum, &motion, "t", &[]).unwrap().svg == drawn(Plot::new()));
    let portrait = plot_motion(&pendulum, &motion, "theta1", &["theta1_dot"]).unwrap();
    assert!(portrait.svg == drawn(Plot::new().x("theta1").y("dot(theta1)")));
}

#[test]
fn a_motion_has_the_columns_of_its_table() {
    let hoop = example("hoop");
    let motion = hoop.simulate().until(2.0).unwrap();
    let svg = plot_motion(&hoop, &motion, "t", &["lambda1", "energy"]).unwrap().svg;
    assert!(svg.contains("λ₁, energy"));
    let error = plot_motion(&hoop, &motion, "t", &["thetta"]).unwrap_err();
    assert_eq!(error.message(), "the motion has no column `thetta`; did you mean `theta`?");
    let instant = plot_motion(&hoop, &hoop.simulate().until(0.0).unwrap(), "t", &["theta"]).unwrap();
    assert_eq!(instant.svg.matches("<circle").count(), 1);
}

#[test]
fn a_section_has_a_dot_for_each_run_of_a_periodic_motion() {
    let spring = model(&format!("{SPRING}, event zero: x = 0"));
    let plot = Plot::new().x("abs(dot(x))").y("k").section("zero").vary([Axis::listed("k", [1.0, 2.0, 5.0])]);
    assert_eq!(plot.draw(&spring, &until(10.0), go_on).unwrap().svg.matches("<circle").count(), 3);
    let error = Plot::new().section("zeros").draw(&spring, &until(10.0), go_on).unwrap_err();
    assert_eq!(error.message(), "the model has no event `zeros`; did you mean `zero`?");
}

#[test]
fn what_was_computed_is_drawn() {
    let failed = Plot::new().draw(&model(RUNS_OFF), &until(10.0), go_on).unwrap();
    assert!(!failed.failure.unwrap().is_cancelled() && curve(&failed.svg).len() > 16);

    let cut_short = Plot::new().draw(&model(SPRING), &until(100.0), cancel_past(0.1)).unwrap();
    assert!(cut_short.failure.unwrap().is_cancelled() && curve(&cut_short.svg).len() > 16);

    let map = Plot::new().y("x").vary([Axis::even("k", 1.0, 2.0, 3), Axis::listed("x", [1.0, 2.0, 8.0])]);
    assert!(map.draw(&model(SPRING), &until(1.0), go_on).unwrap().failure.is_none());
    let cancelled = map.cancel_when(|| true).draw(&model(SPRING), &until(1.0), go_on).unwrap();
    assert!(cancelled.failure.unwrap().is_cancelled() && cancelled.svg.contains("<image"));
}
