use super::*;

/// A study whose worker runs `body` for each request, with `$id` and `$x` set.
fn worker_study(levels: &str, body: &str, rest: &str) -> Sandbox {
    let trial = format!("[trial]\nworker = ['sh', 'worker.sh']\n{rest}");
    let sandbox = Sandbox::with_study(&format!("[factors]\nx = {levels}\n[outer]\nseed = [7]\n{trial}"));
    let script = r#"
        echo $$ >> pids
        answer() { echo "{\"id\": $id, $1}"; }
        while read -r request; do
            id=${request#*'"id":'}; id=${id%%,*}; x=${request#*'"x":'}; x=${x%%\}*}
            BODY
        done
        touch dismissed"#;
    sandbox.write("worker.sh", script.replace("BODY", body));
    sandbox
}

#[test]
fn one_worker_answers_many_trials_amid_its_chatter() {
    let body = r#"echo "$request" > request$x; echo "working on $x"; echo '{"epoch": 1}'
        echo "got $request"; printf '100%%|###|'
        if [ $x = 3 ]; then answer '"failure": "Traceback\\nValueError: 3"'; else answer "\"error\": $x"; fi"#;
    let sandbox = worker_study("[1, 2, 3]", body, "[goal]\nmetric = 'error'");
    sandbox.succeeds("run study.toml -j 1");
    let outcomes = outcomes(&sandbox);
    assert_eq!(outcomes["2"]["metrics"], serde_json::json!({ "error": 2.0 }));
    assert_eq!(outcomes["3"]["failure"]["reason"], "ValueError: 3");
    assert!(log_of(&sandbox, &outcomes["2"]).contains("working on 2"));
    assert!(sandbox.read("request2").ends_with(",\"seed\":7,\"factors\":{\"x\":2},\"noise\":{}}\n"));
    assert_eq!(lines(&sandbox, "pids").len(), 1);
    assert!(sandbox.path("dismissed").exists());
}

#[test]
fn a_worker_that_dies_or_hangs_is_replaced() {
    let body = r#"case $x in 2) exit 9;; 4) sleep 900;; esac; answer "\"error\": $x""#;
    let sandbox = worker_study("[1, 2, 3, 4, 5]", body, "timeout = '1s'");
    sandbox.succeeds("run study.toml -j 1");
    let outcomes = outcomes(&sandbox);
    assert_eq!(["1", "3", "5"].map(|x| outcomes[x]["metrics"]["error"].as_f64()), [1.0, 3.0, 5.0].map(Some));
    assert_eq!(outcomes["2"]["failure"]["reason"], "the worker died: it ended with exit status 9");
    assert_eq!(outcomes["4"]["failure"]["kind"], "timeout");
    all_end(&sandbox);
}

#[test]
fn a_worker_that_retires_between_trials_fails_none() {
    let sandbox = worker_study("[1, 2, 3]", r#"answer "\"error\": $x"; exit"#, "");
    sandbox.succeeds("run study.toml -j 1");
    assert_eq!(outcomes(&sandbox).values().filter(|outcome| outcome["failure"].is_null()).count(), 3);
}

#[test]
fn an_answer_without_its_id_is_explained() {
    for answer in [r#"echo '{"error": 1}'"#, "echo 0.5"] {
        worker_study("1", answer, "").fails("run study.toml", 1, "lacks the trial's `id`");
    }
}

fn example_finds_that_one_neighbour_is_too_few(command: &str) {
    let study = include_str!("../../../examples/worker.toml").replace(r#"["python3", "worker.py"]"#, command);
    let sandbox = Sandbox::with_study(&study);
    sandbox.write("worker.py", include_str!("../../../examples/worker.py"));
    sandbox.write("worker.js", include_str!("../../../examples/worker.js"));
    let analysis = sandbox.json("run study.toml");
    assert!(analysis["configurations"].as_array().unwrap().iter().all(|configuration| configuration["n"] == 5));
    assert_ne!(analysis["recommended"]["factors"]["neighbours"], 1);
}

#[test]
#[ignore = "needs Python and Node.js"]
fn the_example_workers_run() {
    example_finds_that_one_neighbour_is_too_few(r#"["python3", "worker.py"]"#);
    example_finds_that_one_neighbour_is_too_few(r#"["node", "worker.js"]"#);
}
