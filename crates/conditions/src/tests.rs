//! Holds the diagram, the names and the solver to truth tables.

use proptest::prelude::*;

use crate::*;

fn inputs(logic: &Logic, count: usize) -> Vec<(Atom, Cond)> {
    (0..count).map(|_| logic.atom(Prior::Input { default: false, cost: 2 })).collect()
}

fn truth(formula: &Formula, setting: &Setting) -> bool {
    match formula {
        Formula::Literal(atom, value) => setting.changes.contains(&(*atom, true)) == *value,
        Formula::All(parts) => parts.iter().all(|part| truth(part, setting)),
        Formula::Any(parts) => parts.iter().any(|part| truth(part, setting)),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]
    #[test]
    fn operations_agree_with_truth_tables(steps in prop::collection::vec(any::<(u8, u8, bool)>(), 1..30)) {
        let logic = Logic::default();
        let atoms = inputs(&logic, 6);
        let column = |bit| (0..64u64).fold(0u64, |table, row| table | (row >> bit & 1) << row);
        let mut pool: Vec<_> = atoms.iter().enumerate().map(|(bit, atom)| (atom.1, column(bit))).collect();
        for (left, right, negate) in steps {
            let ((f, x), (g, y)) = (pool[left as usize % pool.len()], pool[right as usize % pool.len()]);
            prop_assert_eq!(logic.disjoint(f, g), x & y == 0);
            prop_assert_eq!(logic.and(logic.given(f, g), g), logic.and(f, g));
            pool.push(if negate { (!logic.and(f, g), !(x & y)) } else { (logic.and(f, !g), x & !y) });
        }
        let (f, table) = pool[pool.len() - 1];
        let formula = logic.formula(f).unwrap();
        for row in 0..64 {
            let changes = (0..6).filter(|bit| row >> bit & 1 == 1).map(|bit| (atoms[bit].0, true)).collect();
            let setting = Setting { changes, cost: 0 };
            prop_assert_eq!(logic.holds(f, &setting), table >> row & 1 == 1);
            prop_assert_eq!(truth(&formula, &setting), table >> row & 1 == 1);
        }
        let nearest = (0..64u32).filter(|row| table >> row & 1 == 1).map(|row| 2 * row.count_ones()).min();
        prop_assert_eq!(Solver::default().solve(&logic, f).setting().map(|setting| setting.cost), nearest);
    }
}

#[test]
fn a_condition_past_the_budget_keeps_its_meaning() {
    let logic = Logic::default();
    let atoms = inputs(&logic, 40);
    // In this order of atoms, the exact diagram has a million nodes.
    let some_pair = logic.any((0..20).map(|i| logic.and(atoms[i].1, atoms[i + 20].1)));
    assert!(logic.node_count() < 10_000);
    let solver = Solver::default();
    let only_the_fourth = logic.all((0..20).filter(|&i| i != 3).map(|i| !atoms[i].1));
    let goal = logic.and(some_pair, only_the_fourth);
    let setting = solver.solve(&logic, goal).setting().unwrap();
    assert_eq!(setting.changes, [(atoms[3].0, true), (atoms[23].0, true)]);
    assert_eq!(solver.solve(&logic, logic.and(goal, !atoms[23].1)), Outcome::Impossible);
}

#[test]
fn what_a_name_forces_is_seen_without_the_solver() {
    let logic = Logic::default();
    let atoms = inputs(&logic, 42);
    let (option, other) = (atoms[40].1, atoms[41].1);
    let named = logic.any((0..20).map(|i| logic.all([atoms[i].1, atoms[i + 20].1, option])));
    assert!(!logic.is_exact(named));
    assert!(logic.implies(named, option));
    assert_eq!(logic.given(logic.and(option, other), named), other);
}

#[test]
fn rejected_settings_are_avoided_unless_all_are() {
    let logic = Logic::default();
    let [(a, is_a), (b, is_b)] = inputs(&logic, 2)[..] else { unreachable!() };
    let (solver, ignored) = Solver::new(&logic, vec![logic.and(is_a, !is_b), Cond::TRUE]);
    assert_eq!(ignored, [1]);
    assert_eq!(solver.solve(&logic, is_a).setting().unwrap().changes, [(a, true), (b, true)]);
}

#[test]
fn no_goal_rests_on_an_unknown() {
    let logic = Logic::default();
    let (input, unknown) = (inputs(&logic, 1)[0].1, logic.atom(Prior::Unknown).1);
    let solve = |goal| Solver::default().solve(&logic, goal);
    assert_eq!(solve(logic.and(input, unknown)), Outcome::Impossible);
    assert_eq!(solve(logic.or(input, unknown)).setting().unwrap().cost, 2);
}

/// Wide enough for names to be made, and narrow enough to try every setting.
#[test]
fn the_search_agrees_with_trying_every_setting() {
    const INPUTS: usize = 12;
    let mut seeds = (0..).map(|seed| diagram::noise(seed) as usize >> 8);
    let mut pick = |bound: usize| seeds.next().unwrap() % bound;
    let mut named = 0;
    for _ in 0..6 {
        let logic = Logic::default();
        let prior = |index: usize| Prior::Input { default: index < 4, cost: 2 + index as u32 % 3 };
        let atoms: Vec<_> = (0..INPUTS).map(|index| logic.atom(prior(index))).collect();
        let mut pool: Vec<Cond> = atoms.iter().map(|atom| atom.1).collect();
        for _ in 0..150 {
            let [test, then, otherwise] =
                [0; 3].map(|_| pool[pick(pool.len())].equals(pick(2) == 0));
            pool.push(logic.select(test, then, otherwise));
        }
        let setting = |row: usize| {
            let changed = (0..INPUTS).filter(|index| row >> index & 1 == 1);
            let changes = changed.clone().map(|index| (atoms[index].0, index >= 4)).collect();
            Setting { changes, cost: changed.map(|index| 2 + index as u32 % 3).sum() }
        };
        let mut settings: Vec<Setting> = (0..1 << INPUTS).map(setting).collect();
        settings.sort_by_key(|setting| setting.cost);
        let mut conjunction = |count| logic.all((0..count).map(|_| pool[pick(pool.len())]));
        let rejected = vec![conjunction(3), conjunction(3)];
        settings.retain(|setting| !rejected.iter().any(|&f| logic.holds(f, setting)));
        let (solver, _) = Solver::new(&logic, rejected);
        for goal in (0..40).map(|round| conjunction(2 + round % 8)) {
            named += usize::from(!logic.is_exact(goal));
            let nearest = settings.iter().find(|setting| logic.holds(goal, setting));
            let found = solver.solve(&logic, goal).setting();
            assert_eq!(found.as_ref().map(|it| it.cost), nearest.map(|it| it.cost));
            assert!(found.is_none_or(|it| settings.contains(&it) && logic.holds(goal, &it)));
        }
    }
    assert!(named > 50, "only {named} goals had a name in them");
}
