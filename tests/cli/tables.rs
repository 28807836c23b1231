//! Tables in and out.

use std::io::Write;

use serde_json::{Value, json};

use crate::support::Sandbox;

const CLEAN: &str = "\
coat,rate,seed,y
glänzend,0.5,1,10.25
glänzend,0.5,2,11.5
glänzend,1.5,1,1234.5
glänzend,1.5,2,9.75
matt,0.5,1,7.5
matt,0.5,2,8.25
matt,1.5,1,-3.5
matt,1.5,2,12.125
";

fn sandbox(table: impl AsRef<[u8]>) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", table);
    sandbox
}

fn ranking(table: impl AsRef<[u8]>, flags: &str) -> Value {
    sandbox(table).json(&format!("analyze t.csv {flags}"))["configurations"].take()
}

fn saved(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/data/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn messy_files_give_the_clean_result() {
    let clean = ranking(CLEAN, "--response y --outer seed");
    assert_eq!(clean[0]["factors"], json!({"coat": "matt", "rate": 0.5}));
    assert_eq!(clean[0]["mean"], 7.875);
    let german = CLEAN.replace(',', ";").replace('.', ",");
    let texts = [
        german.clone(),
        german.replace("1234,5", "1.234,5").replace('\n', "\r\n"),
        format!("sep=;\nResults, week 3;;;\n;;;\n{german};;;\n"),
        format!("\u{feff}{}", CLEAN.replace(',', "\t")),
        format!("Coating trial\nOperator:,Kim\n\n{}Total,8,12,1290.375\n", CLEAN.replace("y\n", "y\n,mm/s,,µm\n")),
        CLEAN.replace("\nmatt,0.5,1", "\n\n,,,\ncoat,rate,seed,y\n Matt , 0.5 ,1").replace("seed,y", "Seed,Y"),
        CLEAN
            .replace("matt,0.5,2", "MATT,0.5,2")
            .replace("matt,1.5,2", "MATT,1.5,2")
            .replace("glänzend,0.5,2", "Glänzend,0.5,2")
            .replace("glänzend,1.5,2", "Glänzend,1.5,2"),
        CLEAN.replacen('ä', "a\u{308}", 1).replace('\n', "\r"),
        CLEAN.replacen("matt", "matt.", 1).replacen("glänzend", "glänzend\u{200b}", 1),
        CLEAN.replace("-3.5", "(3.5)").replacen("0.5", "０．５", 1),
        german.replace("-3,5", "3,5-"),
        german.replace(';', " "),
        format!("Week 3\n{}", CLEAN.replace(',', "   ").replace("matt", "    matt")),
    ];
    let utf16 = "\u{feff}".encode_utf16().chain(german.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let windows = german.chars().map(|letter| letter as u8).collect();
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(german.as_bytes()).unwrap();
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16, windows, packer.finish().unwrap()]) {
        assert_eq!(ranking(&bytes, "--response y --outer seed"), clean, "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn two_readings_are_both_named_and_a_flag_chooses() {
    let marks = "a\ty\nx\t1,234\nz\t987\n";
    sandbox(marks).fails("analyze t.csv -r y", 2, "`1,234` in column `y` may be 1.234 or 1234");
    assert_eq!(ranking(marks, "-r y --decimal comma")[0]["mean"], 1.234);
    assert_eq!(ranking(marks, "-r y --decimal point")[1]["mean"], 1234.0);

    let alleles = "gene,seed,y\na,1,1\na,2,2\nA,1,3\nA,2,4\nb,1,5\nb,2,6\n";
    sandbox(alleles).fails("analyze t.csv -r y", 2, "`a` and `A` may be one level or different ones");
    assert_eq!(ranking(alleles, "-r y --keep-case")[0]["mean"], 1.5);
    assert_eq!(ranking(alleles, "-r y --ignore-case")[0]["mean"], 2.5);

    let mistyped = CLEAN.replacen("matt", "mtat", 1);
    sandbox(&mistyped).fails("analyze t.csv -r y", 2, "`matt` and `mtat` may be one level or different ones");
    assert_eq!(ranking(&mistyped, "-r y --ignore-case"), ranking(CLEAN, "-r y"));
    assert_eq!(ranking(&mistyped, "-r y --keep-case").as_array().unwrap().len(), 5);
}

#[test]
fn the_library_keeps_case_in_a_file_when_told_to() {
    let sandbox = sandbox("gene,y\na,3\na,4\nA,1\nb,5\n");
    let table = robust_doe::Table::open(sandbox.path("t.csv")).unwrap();
    let best = |options: &str| table.clone().analyze(options).unwrap().best("gene").to_string();
    assert_eq!(best(r#"{"response": "y", "goal": {"criterion": "mean"}, "keep_case": true}"#), "A");
    assert_eq!(best(r#"{"response": "y", "goal": {"criterion": "mean"}}"#), "a");
}

#[test]
fn workbooks_give_the_clean_result_from_the_largest_sheet_or_the_one_named() {
    // In the xlsx and xls files, the cells of each coat and rate are merged.
    for name in ["coats.xlsx", "coats.xls", "coats.ods"] {
        assert_eq!(ranking(saved(name), "-r y"), ranking(CLEAN, "-r y"), "{name}");
        assert_eq!(ranking(saved(name), "-r y --sheet Pilot")[0]["factors"], json!({"coat": "bare"}), "{name}");
        sandbox(saved(name)).fails("analyze t.csv -r y --sheet pilto", 2, "did you mean `pilot`?");
    }
}

#[test]
fn a_block_that_is_named_leaves_the_seed_outer() {
    let table = CLEAN.replace('\n', ",monday\n").replacen("monday", "day", 1);
    assert_eq!(ranking(table, "-r y --block day"), ranking(CLEAN, "-r y"));
}

#[test]
fn a_qfd_file_weights_the_columns_that_it_names() {
    let sandbox = sandbox("model,auc,Latency\nlarge,0.9,80\nsmall,0.7,10\n");
    let matrix = "metrics = { auc = [0.5, 1], latency = [100, 0] }\n\
                  objectives.right = { importance = 1, auc = 'medium' }\n\
                  objectives.quick = { importance = 1, latency = 'strong' }";
    sandbox.write("qfd.toml", matrix);
    let best = sandbox.json("analyze t.csv --qfd qfd.toml")["configurations"][0].take();
    assert_eq!(best["factors"], json!({"model": "small"}));
    approx::assert_abs_diff_eq!(best["mean"].as_f64().unwrap(), 0.25 * 0.4 + 0.75 * 0.9, epsilon = 1e-12);
    sandbox.write("qfd.toml", matrix.replace("auc", "f1"));
    sandbox.fails("analyze t.csv --qfd qfd.toml", 2, "unknown column `f1`");
}

#[test]
fn mistakes_name_their_cause() {
    for (table, flags, cause) in [
        (CLEAN, "", "name the column of results"),
        (CLEAN, "-r y --outer sead", "did you mean `seed`?"),
        (CLEAN, "-r y --factors y", "cannot be both a result and a factor"),
        (CLEAN, "-r y --terms coat^2", "`coat` has no square"),
        (CLEAN, "-r y --alpha 5", "`alpha` lies between"),
        (CLEAN, "-r coat", "`glänzend` is not a number, in column `coat`, row 1"),
        ("", "-r y", "it is empty"),
        ("a,y\n", "-r y", "no rows"),
        ("1,2\n3,4\n", "-r y", "no header"),
        ("a,y,y\n1,2,3\n", "-r y", "two columns are named `y`"),
        ("a,y\nx,0,5\nz,0,7\n", "-r y", "line 2 has more cells"),
        ("a,y\nx,1\nx,1\n\"z,2\nw,3\n", "-r y", "a quote on line 4 is never closed"),
        ("a b y\nx p 1\nz   2\nw q 3\n", "-r y", "spaces part its cells, but line 3 has 2 where the header has 3"),
        ("PK\u{3}\u{4}torn", "-r y", "damaged"),
        ("PAR1 torn PAR1", "-r y", "Parquet"),
    ] {
        sandbox(table).fails(&format!("analyze t.csv {flags}"), 2, cause);
    }
}

#[test]
fn columns_that_change_with_every_trial_are_named() {
    let rows = CLEAN.lines().skip(1).enumerate().map(|(at, row)| format!("{row},{}.5,node{}\n", 30 + at, at % 2));
    let table = format!("coat,rate,seed,y,seconds,host\n{}", rows.collect::<String>());
    let sandbox = sandbox(&table);
    sandbox.fails("analyze t.csv -r y --outer seed", 2, "across `seed`; suspect columns: `seconds`, `host`\n");
    for flags in ["--factors coat,rate", "--ignore seconds,host"] {
        assert_eq!(ranking(&table, &format!("-r y --outer seed {flags}")), ranking(CLEAN, "-r y"));
    }
    let limited = sandbox.json("analyze t.csv -r y --ignore host --limits 'Seconds < 32'");
    assert_eq!(limited["recommended"]["factors"], json!({"coat": "glänzend", "rate": 0.5}));
}

#[test]
fn the_wide_form_equals_the_long_form() {
    let rows = "glänzend,0.5,10.25,11.5\nglänzend,1.5,1234.5,9.75\nmatt,0.5,7.5,8.25\nmatt,1.5,-3.5,12.125\n";
    for (header, flags) in [
        ("seed_1,seed_2", ""),
        ("11223,12345", "-r y"),
        ("y1,y2", "-r y --outer seed"),
        ("loss_a,loss_b", "-r 'loss_*'"),
        ("monday,friday", "-r monday,friday"),
    ] {
        assert_eq!(ranking(format!("coat,rate,{header}\n{rows}"), flags), ranking(CLEAN, "-r y"), "{header}");
    }
    let summed_up = ranking("coat,y1,y2,Mean,y_std\nmatt,1,3,2,1.41\nshiny,4,8,6,2.83\n", "-r y");
    assert_eq!(summed_up[0]["factors"], json!({"coat": "matt"}));
}

#[test]
fn a_trial_without_a_number_has_failed() {
    for missing in ["", "NaN", "inf", "#DIV/0!", "failed"] {
        let last = ranking(CLEAN.replace("8.25", missing), "-r y")[3].take();
        assert_eq!([&last["mean"], &last["n"], &last["failed"]], [&json!(7.5), &json!(1), &json!(1)], "{missing}");
    }
}

#[test]
fn scikit_learn_results_are_read_split_by_split() {
    for flags in ["", "--response mean_test_score", "-r score --factors param_criterion,max_depth"] {
        let ranking = ranking(saved("cv_results.csv"), flags);
        assert_eq!(ranking[0]["factors"], json!({"criterion": "entropy", "max_depth": "None"}));
        assert_eq!([&ranking[0]["n"], &ranking[5]["mean"]], [&json!(3), &json!(0.66)]);
    }
}

#[test]
fn optuna_trials_that_were_pruned_never_win() {
    for name in ["optuna.csv", "optuna_multi_index.csv"] {
        let analysis = sandbox(saved(name)).json("analyze t.csv");
        assert_eq!([&analysis["counts"]["trials"], &analysis["counts"]["failed"]], [8, 2]);
        let best = &analysis["configurations"][0];
        assert!(best["mean"].as_f64().unwrap() > 0.0);
        assert!(best["factors"].as_object().unwrap().keys().eq(["lr", "momentum", "opt"]));
    }
}

#[test]
fn parquet_from_arrow_keeps_its_values() {
    let ranking = ranking(saved("arrow_types.parquet"), "-r y");
    assert_eq!(ranking[0]["factors"], json!({"opt": "adam", "layers": "64, 32", "rate": 0.1, "decay": -1.25}));
    assert_eq!([&ranking[0]["mean"], &ranking[1]["failed"]], [&json!(1.5), &json!(1)]);
}

#[test]
fn exported_trials_give_the_study_s_ranking() {
    let sandbox = Sandbox::with_study(
        r#"
        [factors]
        formula = ["=1+1", "plain"]
        n = [-2, 3]
        [outer]
        seed = [1, 2, 3]
        [trial]
        command = ["sh", "-c", "[ $0$1 != 33 ] && echo loss=$(($0 * $1 + ${{#2}}))", "{n}", "{seed}", "{formula}"]
        "#,
    );
    sandbox.fails("export study.toml", 2, "no finished trials");
    sandbox.doe("run study.toml");
    let figures = |analysis: Value| -> Vec<Value> {
        let configurations = analysis["configurations"].as_array().unwrap();
        configurations.iter().map(|own| json!([own["factors"], own["failed"], own["ucl"]])).collect()
    };
    let of_study = figures(sandbox.json("analyze study.toml"));
    assert_eq!(of_study[0], json!([{"formula": "=1+1", "n": -2}, 0, 2.56]));
    for name in ["t.csv", "t.xlsx", "t.parquet"] {
        sandbox.succeeds(&format!("export study.toml -o {name}"));
        assert_eq!(figures(sandbox.json(&format!("analyze {name}"))), of_study, "{name}");
    }
    let ranking = sandbox.succeeds("export study.toml --ranking --direction maximize").stdout;
    assert!(
        ranking.starts_with("rank,formula,n,n_,failed,mean,std,lcl,sn,cpu,mse\n1,plain,-2,3,0,1.0,2.0,"),
        "{ranking}"
    );
    assert!(ranking.contains("\n2,'=1+1,-2,"), "{ranking}");
    sandbox.fails("export t.csv --ranking -o t.csv", 2, "would replace");
}

#[test]
fn the_lab_example_is_its_own_run_sheet_filled_in() {
    let sandbox = Sandbox::with_study(include_str!("../../examples/lab.toml"));
    let filled = include_str!("../../examples/lab-results.csv");
    let settings = |sheet: &str| {
        let rows = sheet.lines().filter(|line| !line.starts_with('#'));
        let mut rows: Vec<_> =
            rows.map(|row| row.split_once(',').unwrap().1.rsplit_once(',').unwrap().0.to_string()).collect();
        rows.sort();
        rows
    };
    assert_eq!(settings(&sandbox.succeeds("design study.toml --sheet").stdout), settings(filled));
    let analysis = self::sandbox(filled).json("analyze t.csv --response strength --direction maximize");
    let best = &analysis["recommended"]["factors"];
    assert_eq!([&best["temperature"], &best["primer"], &best["run"]], [&json!(150), &json!("silane"), &Value::Null]);
}
