//! A robot's energies, link by link.

use super::naming::{Namer, spelled};
use super::robot::{Joint, Kind, Link, MOMENTS, Pose, Robot};
use super::{Imported, Options};
use crate::source::{Diagnostic, Result, refuse};
use rustc_hash::FxHashMap;
use std::f64::consts::FRAC_PI_2;

const WIDTH: usize = 116;
const OF_JOINT: [&str; 2] = ["", "tau_"];
const OF_LINK: [&str; 13] = ["R_", "o_", "c_", "w_", "I_", "T_", "m_", "ixx_", "ixy_", "ixz_", "iyy_", "iyz_", "izz_"];

fn number(value: f64) -> String {
    format!("{:?}", value + 0.0).trim_end_matches(".0").into()
}

fn vector(parts: [f64; 3]) -> String {
    format!("[{}]", parts.map(number).join(", "))
}

/// One that is a quarter turn to the last digits is written as such, which makes its matrix sparse.
fn angle(value: f64) -> String {
    let quarters = (value / FRAC_PI_2).round();
    match quarters as i64 {
        _ if (value - quarters * FRAC_PI_2).abs() > 1e-14 => number(value),
        0 => "0".into(),
        1 => "pi/2".into(),
        -1 => "-pi/2".into(),
        2 | -2 => "pi".into(),
        count => format!("{count}*pi/2"),
    }
}

fn rotations(Pose { rpy: [roll, pitch, yaw], .. }: Pose) -> Vec<String> {
    let all = [("z", yaw), ("y", pitch), ("x", roll)].map(|(axis, value)| (axis, angle(value)));
    all.into_iter().filter(|own| own.1 != "0").map(|(axis, angle)| format!("rot_{axis}({angle})")).collect()
}

fn rotation_about(axis: [f64; 3], angle: &str) -> String {
    match (0..3).filter(|&i| axis[i] != 0.0).collect::<Vec<_>>()[..] {
        [i] => format!("rot_{}({}{angle})", ["x", "y", "z"][i], if axis[i] < 0.0 { "-" } else { "" }),
        _ => format!("rot_axis({}, {angle})", vector(axis)),
    }
}

fn unit(axis: [f64; 3]) -> [f64; 3] {
    axis.map(|part| part / axis[0].hypot(axis[1]).hypot(axis[2]))
}

/// Two directions that make right-handed axes with the normal: x and y for z.
fn in_plane(normal: [f64; 3]) -> [[f64; 3]; 2] {
    let (n, most) =
        (unit(normal), (0..3).fold(0, |most, i| if normal[i].abs() > normal[most].abs() { i } else { most }));
    let next = (most + 1) % 3;
    let a = unit([0, 1, 2].map(|i| f64::from(i == next) - n[next] * n[i]));
    [a, [(1, 2), (2, 0), (0, 1)].map(|(i, j)| n[i] * a[j] - n[j] * a[i])]
}

/// The items after a beginning, in lines that end with their separator.
fn wrapped(beginning: &str, items: &[String], separator: &str) -> String {
    let mut lines = vec![beginning.to_owned()];
    for (k, item) in items.iter().enumerate() {
        if k > 0 && lines[lines.len() - 1].len() + item.len() > WIDTH {
            lines.push("   ".into());
        }
        let (last, after) = (lines.len() - 1, if k + 1 < items.len() { separator } else { "" });
        lines[last] += &format!(" {item}{after}");
    }
    lines.join("\n")
}

/// Nothing may end a comment's line.
fn harmless(name: &str) -> String {
    name.chars().take(80).map(|c| if c.is_alphanumeric() || c.is_ascii_graphic() { c } else { ' ' }).collect()
}

/// A link's axes and origin, by the factors and the name that give them.
#[derive(Clone, Default)]
struct Placement {
    axes: Vec<String>,
    origin: Option<String>,
    moves: bool,
}

fn in_axes(axes: &[String], vector: String) -> String {
    [axes, &[vector]].concat().join("*")
}

#[derive(Default)]
struct Model {
    coordinates: Vec<String>,
    inputs: Vec<String>,
    parameters: Vec<String>,
    body: Vec<String>,
    kinetic: Vec<String>,
    heights: Vec<String>,
    scene: Vec<String>,
    warnings: Vec<Diagnostic>,
}

struct Writer<'a> {
    robot: &'a Robot,
    options: Options,
    namer: Namer,
    /// By the name in the file.
    joints: FxHashMap<&'a str, String>,
    model: Model,
}

impl Writer<'_> {
    /// Further coordinates of a joint that has several.
    fn coordinates<const N: usize>(&mut self, joint: &Joint, endings: [&str; N], are_driven: bool) -> [String; N] {
        let names = endings.map(|ending| self.namer.any(&format!("{}_{ending}", joint.name), "joint", &OF_JOINT));
        names.iter().for_each(|name| self.model.coordinates.push(name.clone()));
        for name in names.iter().filter(|_| are_driven) {
            self.model.inputs.push(format!("tau_{name}"));
            self.model.body.push(format!("force {name} = tau_{name}"));
        }
        if joint.damping != 0.0 || joint.friction != 0.0 {
            let message =
                format!("the damping and the friction of `{}` are left out, as it has several coordinates", joint.name);
            self.model.warnings.push(Diagnostic::at(joint.span, message));
        }
        names
    }

    /// The position of a joint that turns or slides.
    fn position(&mut self, joint: &Joint) -> String {
        let (name, model) = (self.joints[joint.name.as_str()].clone(), &mut self.model);
        let terms = [(joint.damping, format!("dot({name})")), (joint.friction, format!("sign(dot({name}))"))];
        let losses: Vec<String> = terms
            .iter()
            .filter(|term| term.0 != 0.0)
            .map(|(factor, term)| format!("{}*{term}", number(*factor)))
            .collect();
        let Some(mimic) = &joint.mimic else {
            model.body.push([vec![format!("force {name} = tau_{name}")], losses].concat().join(" - "));
            model.coordinates.push(name.clone());
            model.inputs.push(format!("tau_{name}"));
            return name;
        };
        let (leader, ratio) = (&self.joints[mimic.leader.as_str()], mimic.multiplier);
        model
            .body
            .push(format!("let {name} = {}*{leader} + {}", number(ratio), number(mimic.offset)).replace("+ -", "- "));
        let loss = format!("force {leader} = {}*({})", number(-ratio), losses.join(" + "));
        model.body.extend((!losses.is_empty()).then_some(loss));
        name
    }

    /// The shift and the rotation that a joint makes.
    fn motion(&mut self, joint: &Joint) -> (Option<String>, Option<String>) {
        match joint.kind {
            Kind::Fixed => (None, None),
            Kind::Revolute => (None, Some(rotation_about(joint.axis, &self.position(joint)))),
            Kind::Prismatic => (Some(format!("({}*{})", self.position(joint), vector(unit(joint.axis)))), None),
            Kind::Planar => {
                let ([x, y, turn], [a, b]) =
                    (self.coordinates(joint, ["x", "y", "angle"], true), in_plane(joint.axis).map(vector));
                (Some(format!("({x}*{a} + {y}*{b})")), Some(rotation_about(joint.axis, &turn)))
            }
            Kind::Floating => {
                let [x, y, z, quaternion @ ..] =
                    self.coordinates(joint, ["x", "y", "z", "qw", "qx", "qy", "qz"], false);
                let square = quaternion.clone().map(|part| format!("{part}^2")).join(" + ");
                self.model
                    .body
                    .extend([format!("constraint {square} = 1"), format!("initial {{ {} ~= 1 }}", quaternion[0])]);
                let [energy] = ["T_"].map(|prefix| {
                    prefix.to_owned() + &self.namer.any(&format!("{}_norm", joint.name), "joint", &[prefix])
                });
                self.model.body.push(
                    "# This is 0 on that constraint. With it, the accelerations are quicker to solve for.".into(),
                );
                self.model.body.push(format!("let {energy} = {}*dot({square})^2", number(self.usual_moment())));
                self.model.kinetic.push(energy);
                (Some(format!("[{x}, {y}, {z}]")), Some(format!("rot_quat({})", quaternion.join(", "))))
            }
        }
    }

    /// The power of ten that is nearest to the largest moment of inertia.
    fn usual_moment(&self) -> f64 {
        let most = self.robot.links.iter().flat_map(|link| link.moments).fold(0.0, f64::max);
        format!("1e{}", most.log10().round()).parse().unwrap_or(1.0)
    }

    fn link(&mut self, joint: &Joint, parent: &Placement) -> Placement {
        let link = &self.robot.links[joint.child];
        let name = self.namer.any(&link.name, "link", &OF_LINK);
        self.model.body.push(format!("\n# The link {}, on the joint {}", harmless(&link.name), harmless(&joint.name)));
        let ((shift, turn), tilt) = (self.motion(joint), rotations(joint.origin));
        let (mut own, mounted) = (parent.clone(), [&parent.axes[..], &tilt].concat());
        if !tilt.is_empty() || turn.is_some() {
            self.model.body.push(format!("let R_{name} = {}", [&mounted[..], turn.as_slice()].concat().join("*")));
            own.axes = vec![format!("R_{name}")];
        }
        let offset = (joint.origin.xyz != [0.0; 3]).then(|| in_axes(&parent.axes, vector(joint.origin.xyz)));
        let further: Vec<String> = offset.into_iter().chain(shift.map(|shift| in_axes(&mounted, shift))).collect();
        if !further.is_empty() {
            self.model
                .body
                .push(format!("let o_{name} = {}", [parent.origin.as_slice(), &further].concat().join(" + ")));
            own.origin = Some(format!("o_{name}"));
            let from = parent.origin.as_deref().unwrap_or("[0, 0, 0]");
            self.model.scene.extend(
                (!matches!(joint.kind, Kind::Floating | Kind::Planar)).then(|| format!("draw rod({from}, o_{name})")),
            );
        }
        own.moves |= joint.kind != Kind::Fixed;
        if own.moves && (link.mass > 0.0 || link.moments != [0.0; 6]) {
            self.inertia(link, &name, &own);
        }
        own
    }

    fn inertia(&mut self, link: &Link, name: &str, Placement { axes, origin, .. }: &Placement) {
        let (model, are_parameters) = (&mut self.model, self.options.params);
        let mut value = |word: &str, value: f64| {
            model.parameters.extend(are_parameters.then(|| format!("{word}_{name} = {}", number(value))));
            if are_parameters { format!("{word}_{name}") } else { number(value) }
        };
        let (mass, [xx, xy, xz, yy, yz, zz]) =
            (value("m", link.mass), std::array::from_fn(|k| value(MOMENTS[k], link.moments[k])));
        let centre = [origin.as_slice(), &[in_axes(axes, vector(link.centre.xyz))]].concat().join(" + ");
        model.body.push(format!("let c_{name} = {centre}"));
        let mut energy = format!("{mass}*dot(c_{name})^2/2");
        if !axes.is_empty() {
            let matrix = format!("[[{xx}, {xy}, {xz}], [{xy}, {yy}, {yz}], [{xz}, {yz}, {zz}]]");
            let own_axes = [&axes[..], &rotations(link.centre)].concat().join("*");
            model
                .body
                .extend([format!("let w_{name} = angular_velocity({own_axes})"), format!("let I_{name} = {matrix}")]);
            energy += &format!(" + dot(w_{name}, I_{name}*w_{name})/2");
        }
        model.body.push(format!("let T_{name} = {energy}"));
        model.kinetic.push(format!("T_{name}"));
        model.heights.push(format!("{mass}*c_{name}.z"));
        let from = origin.as_deref().unwrap_or("[0, 0, 0]");
        model.scene.push(format!("draw rod({from}, c_{name}), draw mass(c_{name})"));
    }
}

/// Refuses a free body without mass, which nothing would keep from turning against its joints.
fn check_mass(robot: &Robot, joints: &[Joint]) -> Result<()> {
    let mut masses: Vec<f64> = robot.links.iter().map(|link| link.mass).collect();
    for joint in joints.iter().rev() {
        let link = &robot.links[joint.child];
        match joint.kind {
            Kind::Fixed => masses[joint.parent] += masses[joint.child],
            Kind::Floating if masses[joint.child] == 0.0 => {
                refuse!(
                    link.span,
                    "the link `{}` is a free base, but neither it nor what is fixed to it has a mass",
                    link.name
                )
            }
            _ => {}
        }
    }
    Ok(())
}

/// A joint between the world, which comes after the links, and the root.
fn free_base(robot: &Robot) -> Joint {
    let (origin, damping, friction, has_limits, mimic) = Default::default();
    let (name, span, parent, child) = ("base".into(), robot.span, robot.links.len(), robot.root);
    Joint {
        name,
        span,
        kind: Kind::Floating,
        parent,
        child,
        origin,
        axis: [1.0, 0.0, 0.0],
        damping,
        friction,
        has_limits,
        mimic,
    }
}

pub fn model(robot: &Robot, options: Options) -> Result<Imported> {
    let joints: Vec<Joint> =
        options.floating.then(|| free_base(robot)).into_iter().chain(robot.joints.iter().cloned()).collect();
    check_mass(robot, &joints)?;
    let mut writer =
        Writer { robot, options, namer: Namer::new(), joints: FxHashMap::default(), model: Model::default() };
    // Those that can keep their names come first, so that no substitute takes one.
    let named = || robot.joints.iter().filter(|joint| matches!(joint.kind, Kind::Revolute | Kind::Prismatic));
    writer.joints =
        named().filter_map(|joint| Some((joint.name.as_str(), writer.namer.own(&joint.name, &OF_JOINT)?))).collect();
    for joint in named() {
        writer.joints.entry(&joint.name).or_insert_with(|| {
            let name = writer.namer.any(&joint.name, "joint", &OF_JOINT);
            let message = format!(
                "the joint `{}` is called `{name}`, as `{}` is taken or is no name",
                joint.name,
                spelled(&joint.name)
            );
            writer.model.warnings.push(Diagnostic::at(joint.span, message));
            name
        });
    }
    let mut placements = vec![Placement::default(); robot.links.len() + 1];
    for joint in &joints {
        placements[joint.child] = writer.link(joint, &placements[joint.parent]);
    }
    let Model { coordinates, inputs, parameters, body, kinetic, heights, scene, mut warnings } = writer.model;
    warnings.extend(robot.doubts());
    if coordinates.is_empty() || kinetic.is_empty() {
        let cause = if coordinates.is_empty() { "all its joints are fixed" } else { "no link that moves has a mass" };
        refuse!(robot.span, "the robot has no motion, as {cause}");
    }
    let mut lines = vec![format!("# {}, from its URDF file", harmless(&robot.name))];
    lines.push("# Each link has its axes R, its origin o, its centre of mass c, its spin w and its inertia I.".into());
    lines.extend(joints.iter().any(|joint| joint.has_limits).then(|| "# The joints' limits do not act.".into()));
    for (word, names) in
        [("coords", coordinates), ("inputs", inputs), ("params", [vec!["g = 9.81".into()], parameters].concat())]
    {
        lines.extend((!names.is_empty()).then(|| wrapped(&format!("{word} {{"), &names, ",") + " }"));
    }
    lines.extend(body.into_iter().chain([String::new(), wrapped("T =", &kinetic, " +")]));
    lines.extend((!heights.is_empty()).then(|| wrapped("V = g*(", &heights, " +").replacen("( ", "(", 1) + ")\n"));
    Ok(Imported { text: [lines, scene].concat().join("\n") + "\n", warnings })
}
