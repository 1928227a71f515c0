//! What a robot's program says to its agent.

use tutela_core::wire::Status;

use crate::Checked;
use crate::agent::Agent;
use crate::environment::Environment;
use crate::events::Event;
use crate::oracle::Decision;
use crate::robot::Robot;

/// Writes the program's next line, and says whether the robot acts on the reply.
pub fn write_line(robot: &mut Robot, agent: &mut Agent, env: &mut Environment) -> Checked<bool> {
    env.after(100..380, Event::Robot(robot.number));
    let is_running = robot.is_present && env.now >= robot.frozen_until;
    let Some((host, now)) = agent.host(env.now).filter(|_| is_running) else {
        return Ok(false);
    };
    if !env.oracle.teams.has_joined(robot) {
        host.join(robot, env.rng.bits(), now);
        env.oracle.join(robot, env.now);
        robot.has_acted = false;
    }
    if !env.is_settling && env.rng.percent(5) {
        host.keep_alive(&robot.name, now);
        env.oracle.teams.vouch(robot, env.now);
        agent.wake(env);
        return Ok(false);
    }
    let line = robot.next_line(env.is_settling, env.now, &mut env.rng);
    let edition = env.oracle.history.at(host.log().head()).edition;
    let observation = robot.observation(&line, edition, host.role(&robot.name), &mut env.rng)?;
    let steps = host.decide(&robot.name, observation, now);
    env.oracle.note_line(robot, &line, env.now);
    if steps.is_empty() {
        env.recorder.count("lines refused for a name that is taken");
    }
    robot.has_acted = false;
    for step in steps {
        robot.has_acted = step.outcome.status() == Status::Acting;
        let decision = Decision::new(step, host.log());
        env.trace(format_args!("{} on {}: {decision}", robot.name, robot.agent));
        decision.record(&mut env.recorder);
        let counted_as = env.oracle.check_decision(robot, &line, decision, env.now)?;
        env.recorder.count(counted_as);
    }
    agent.wake(env);
    Ok(robot.has_acted)
}

/// The program says `leave` and ends, or else starts again.
pub fn leave_or_return(robot: &mut Robot, agents: &mut [Agent], env: &mut Environment) {
    leave(robot, &mut agents[robot.agent], env);
    robot.is_present ^= true;
}

/// Moves a robot to an agent and a team. Its program may not say `leave` first.
pub fn move_to(robot: &mut Robot, agent: usize, agents: &mut [Agent], env: &mut Environment) {
    if env.rng.percent(70) {
        leave(robot, &mut agents[robot.agent], env);
    }
    env.oracle.leave(robot.agent, &robot.name);
    robot.agent = agent;
    robot.team = Some(env.rng.pick(&[0, 0, 0, 1]));
}

fn leave(robot: &Robot, agent: &mut Agent, env: &mut Environment) {
    if env.oracle.teams.has_joined(robot)
        && let Some((host, now)) = agent.host(env.now)
    {
        host.leave(&robot.name, now);
        env.oracle.leave(robot.agent, &robot.name);
        agent.wake(env);
    }
}
