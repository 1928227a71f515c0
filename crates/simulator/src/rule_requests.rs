//! The rules that a scripted teacher writes, changes and moves.

use tutela_core::Reading;
use tutela_core::rules::{Condition, Rule};

use crate::environment::Environment;
use crate::oracle::{Clause, RuleContent, RuleRecord, Test};
use crate::request::Request;
use crate::rng::Rng;
use crate::task::{ACTIONS, Edition, FEATURES, GAP, Kind, RED, WAIT};

/// A request about rules. Those that it names may be gone by the time that it arrives.
pub fn draw_request(env: &mut Environment) -> Request {
    let log = env.oracle.hubs_log();
    let rng = &mut env.rng;
    let kind = rng.pick(&[Kind::Sorter, Kind::Carrier, Kind::Carrier, Kind::Player]);
    let known = Vec::from_iter(log.rules.kept().filter(|rule| rule.content.kind == kind));
    let mut some_rule =
        |chance| (!known.is_empty() && rng.percent(chance)).then(|| rng.pick(&known));
    let before = some_rule(40).map(|rule| rule.id);
    let old = some_rule(60);
    let content = match (old, rng.below(5)) {
        (Some(old), 0) => return Request::Undo(vec![old.id]),
        (Some(old), 1) => return Request::MoveRule(old.id, before),
        (Some(old), 2) => old.content.clone(),
        _ => draw_content(kind, log.edition, rng),
    };
    Request::Rule(Box::new(RuleRecord {
        id: rng.id(),
        content,
        met: rng.percent(80).then_some(log.edition),
        before,
        replaces: old.map(|old| old.id),
    }))
}

fn draw_content(kind: Kind, edition: Edition, rng: &mut Rng) -> RuleContent {
    let is_never = rng.percent(45);
    let offered = edition.actions(kind) & !(u8::from(is_never) << WAIT);
    let offered = Vec::from_iter((0..ACTIONS.len()).filter(|at| offered >> at & 1 == 1));
    let mut actions = vec![rng.pick(&offered), rng.pick(&offered)];
    actions.truncate(rng.pick(&[1, 1, 2]));
    actions.dedup();
    let when = edition.features_of(kind).filter_map(|at| draw_clause(at, kind, rng)).collect();
    let is_for_one = edition.has_own_policy(kind) && rng.percent(50);
    RuleContent { kind, robot: is_for_one.then(|| "r0".into()), when, actions, is_never }
}

fn draw_clause(feature: usize, kind: Kind, rng: &mut Rng) -> Option<Clause> {
    // A rule about `red` keeps the task from retiring it.
    let chance = [(GAP, 70), (RED, 10)].into_iter().find(|(at, _)| *at == feature);
    if !rng.percent(chance.map_or(25, |(_, chance)| chance)) {
        let accepts_silence = Some(feature) == kind.heard() && rng.percent(60);
        return accepts_silence.then_some(Clause {
            feature,
            test: Test::Anything,
            or_unknown: true,
        });
    }
    // Robots often stand right on such a bound, so that noise takes them across it.
    let bound = rng.within(1..10) as f64 / 4.0;
    let test = match feature {
        GAP => {
            rng.pick(&[Test::Below(bound), Test::From(bound), Test::Outside(bound, bound + 1.0)])
        }
        _ => Test::Is(rng.percent(40)),
    };
    Some(Clause { feature, test, or_unknown: rng.percent(20) })
}

/// The rule as the hub takes it.
pub fn written(record: &RuleRecord) -> Rule {
    let RuleContent { kind, robot, when, actions, is_never } = &record.content;
    let mut names = actions.iter().map(|&action| ACTIONS[action].to_owned());
    let met = |edition: Edition| {
        let bools = edition.features_of(*kind).filter(|&at| at != GAP);
        bools
            .map(|at| (FEATURES[at].to_owned(), [false, true].map(Reading::Bool).to_vec()))
            .collect()
    };
    let rule = Rule {
        role: Some(kind.name().into()),
        robot: robot.clone(),
        when: when.iter().map(condition).collect(),
        before: record.before,
        replaces: Vec::from_iter(record.replaces),
        ..Rule::default()
    };
    if *is_never {
        return Rule { never: names.collect(), ..rule };
    }
    Rule { action: names.next(), also: names.collect(), met: record.met.map(met), ..rule }
}

fn condition(&Clause { feature, test, or_unknown }: &Clause) -> Condition {
    let any = Condition { feature: FEATURES[feature].into(), or_unknown, ..Condition::default() };
    match test {
        Test::Is(flag) => Condition { is: Some(Reading::Bool(flag)), ..any },
        Test::Below(bound) => Condition { below: Some(bound), ..any },
        Test::From(bound) => Condition { from: Some(bound), ..any },
        Test::Outside(from, below) => Condition { outside: Some([from, below]), ..any },
        Test::Anything => any,
    }
}
