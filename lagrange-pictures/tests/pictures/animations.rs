use crate::{RUNS_OFF, SPRING, cancel_past, example, go_on, model, until};
use lagrange_pictures::{animate, animate_motion};
use lagrangian::System;

#[test]
fn a_gif_loops_and_moves() {
    for name in ["cone", "bicycle"] {
        let turning = example(name).with_start("dot(phi) = 1").unwrap();
        let animation = animate(&turning, &until(1.0), Some(0.4), go_on).unwrap();
        let mut decoder = gif::Decoder::new(&animation.gif[..]).unwrap();
        let mut changes = Vec::new();
        while let Some(frame) = decoder.read_next_frame().unwrap() {
            changes.push(frame.buffer.iter().any(|&index| index != 255));
        }
        assert_eq!((changes, animation.frames, decoder.repeat()), (vec![true; 11], 11, gif::Repeat::Infinite));
    }
}

#[test]
fn a_kept_motion_makes_the_same_gif_as_its_run() {
    let pendulum = example("double_pendulum");
    let motion = pendulum.simulate().until(1.0).unwrap();
    let kept = animate_motion(&pendulum, &motion, Some(0.4), go_on).unwrap();
    assert!(kept.gif == animate(&pendulum, &until(1.0), Some(0.4), go_on).unwrap().gif);
}

#[test]
fn a_failure_is_part_of_the_result_and_a_cancellation_is_not() {
    let failed = animate(&model(RUNS_OFF), &until(10.0), Some(0.1), go_on).unwrap();
    assert!(failed.failure.is_some() && failed.note.unwrap().contains("phase portrait"));
    for share in [0.1, 0.3, 0.499] {
        assert!(animate(&model(SPRING), &until(20.0), None, cancel_past(share)).unwrap_err().is_cancelled());
    }
}
