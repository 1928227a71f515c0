//! A role's `ros` table is checked with the task, and means nothing to its lessons.

use serde_json::json;
use tutela_core::task::Task;

const SOURCE: &str = "name = 'rover'
[roles.r]
actions = ['stop', 'go']
while_waiting = 'stop'
observes = { front = 'number', mode = { type = 'choice', values = ['idle', 'busy'] } }
[roles.r.ros.observes]
front = { topic = 'sonar', type = 'sensor_msgs/Range' }
mode = { topic = '/base/mode', type = 'std_msgs/msg/Int8', field = 'data', values.busy = 1 }
[roles.r.ros.publishes.cmd_vel]
type = 'geometry_msgs/msg/Twist'
actions.stop = {}
actions.go = { linear.x = 0.2 }
";

#[test]
fn defaults_are_filled_in() {
    let ros = json!(SOURCE.parse::<Task>().unwrap().ros["r"]);
    let front = &ros["observes"]["front"];
    assert_eq!(front["field"], "range");
    assert_eq!(front["subscription"]["type"], "sensor_msgs/msg/Range");
    assert_eq!(front["subscription"]["stale_after_ms"], 500);
    assert_eq!(ros["observes"]["mode"]["values"], json!({"idle": "idle", "busy": 1}));
    assert_eq!(ros["publishes"]["cmd_vel"]["actions"]["go"], json!({"linear": {"x": 0.2}}));
}

#[test]
fn another_topic_is_no_change_of_task() {
    let task: Task = SOURCE.parse().unwrap();
    let (without, _) = SOURCE.split_once("[roles.r.ros").unwrap();
    for other in [&SOURCE.replace("sonar", "infrared"), without] {
        assert!(task.says_same_as(&other.parse().unwrap()));
    }
}

#[test]
fn a_mistake_is_named_with_its_line() {
    let cases = [
        ("front = { topic", "frnt = { topic", 7, "did you mean `front`?"),
        ("front = { topic", "# front = { topic", 6, "feature `front` needs a topic"),
        ("topic = 'sonar'", "topik = 'sonar'", 7, "did you mean `topic`?"),
        ("'sonar'", "'front sonar'", 7, "is not a topic"),
        ("'sonar'", "'sonar/'", 7, "is not a topic"),
        ("'sonar'", "'/base/mode'", 6, "is both a sensor_msgs/msg/Range and a std_msgs/msg/Int8"),
        ("sensor_msgs/Range", "Range", 7, "is not a message type"),
        (", type = 'sensor_msgs/Range'", "", 7, "`type` is missing"),
        ("sensor_msgs/Range'", "std_msgs/Float32', no_return = 0", 7, "only for"),
        ("field = 'data', ", "", 8, "`field` is missing"),
        ("'data'", "'data[first]'", 8, "is not a field"),
        ("values.busy", "values.bussy", 8, "did you mean `busy`?"),
        ("actions.stop = {}", "", 9, "`stop` needs a message here"),
        ("actions.go =", "# actions.go =", 9, "action `go` needs a message"),
        ("actions.go =", "actions.goo =", 12, "did you mean `go`?"),
        ("{ linear.x = 0.2 }", "0.2", 12, "the message's fields"),
        ("linear.x", "a.b.c.d.e.f.g.h.i.j.k.l.m.n.o.p.q", 12, "nested too deeply"),
        ("0.2", "inf", 12, "finite"),
    ];
    for (right, wrong, line, cause) in cases {
        let error = SOURCE.replace(right, wrong).parse::<Task>().unwrap_err();
        assert!(error.line == line && error.message.contains(cause), "{cause}: {error}");
    }
}
