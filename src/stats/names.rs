//! What a metric's name says about its direction.

use super::Direction;

/// Words, or two run together, that name a higher-is-better metric, alone or as part of a longer name.
const HIGHER: &str = "acc accuracy ap ari auc aucpr auprc auroc bleu cider concordance correlation dice elbo \
    episodereturn episodicreturn exactmatch f1 fbeta fmeasure fps fscore gini hitrate iou jaccard kappa ks lift \
    loglik loglikelihood map mcc meanreturn meteor miou mrr ndcg nmi passrate pearson precision profit psnr qps r2 \
    recall revenue reward rocauc rouge rougel rsq rsquared sensitivity sharpe silhouette spearman specificity \
    speedup ssim successrate throughput winrate yield";

/// Words that make a name lower-is-better whatever else it holds, as in `dice_loss`.
const LOWER: &str = "cost deviation distance drop err error gap impurity latency loss mae memory ms mse neg \
    negative rmse seconds std time variance";

/// Words that say which score is meant. Any other may name a loss, as in `brier_score`.
const OF_SCORES: &str = "avg best cv dev eval final mean oob score test train val valid validation";

/// Minimise, unless the name is known to be higher-is-better.
pub fn direction_of(metric: &str) -> Direction {
    let words = words_of(metric);
    let has = |known: &str| words.iter().any(|word| is_among(word, known));
    let joined = words.concat();
    // scikit-learn's scores are all higher-is-better, and it negates losses to make them so.
    let is_scikit_learn = has("neg") && !joined.contains("likelihood") && !has("log")
        || joined.contains("neglogloss")
        || joined.contains("negmeansquaredlog")
        || ["testscore", "trainscore", "explainedvariance"].iter().any(|name| joined.ends_with(name));
    let is_known = has(HIGHER)
        || words.windows(2).any(|pair| is_among(&pair.concat(), HIGHER))
        || (has("score") && words.iter().all(|word| is_among(word, OF_SCORES)));
    if is_scikit_learn || (is_known && !has(LOWER)) { Direction::Maximize } else { Direction::Minimize }
}

/// A word may carry a number, as `acc1` and `rouge2` do.
fn is_among(word: &str, known: &str) -> bool {
    let stem = word.trim_end_matches(|letter: char| letter.is_ascii_digit());
    known.split(' ').any(|known| known == word || known == stem)
}

/// The lower-case words of `val_acc`, `valAccuracy` or `eval/mAP@50`.
fn words_of(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.replace("^2", "2").replace('²', "2").chars().collect();
    let mut spaced = String::new();
    for (at, letter) in letters.iter().enumerate() {
        let follows_a_word = at >= 2 && letters[at - 2..at].iter().all(|letter| letter.is_lowercase());
        if letter.is_uppercase() && follows_a_word {
            spaced.push(' ');
        }
        spaced.extend(letter.to_lowercase());
    }
    spaced.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).map(String::from).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn known_names_are_maximised() {
        let names = "accuracy val_acc valAccuracy AUC roc_auc R² R^2 r2_score R-squared mean_test_score eval/mAP@50 F1 acc1 \
                     mean_test_neg_mean_squared_error neg_log_loss adjusted_r2 score val_score cv_score \
                     episode_return eval/exact_match win_rate F-score log_likelihood";
        for name in names.split_whitespace() {
            assert_eq!(direction_of(name), Direction::Maximize, "{name}");
        }
    }

    #[test]
    fn other_names_are_minimised() {
        let names = "y value error dice_loss mape accuracy_drop acceleration brier_score mean_score_time gini_impurity \
                     neg_log_likelihood negative_log_likelihood return_rate accuracy_variance error_rate z_score";
        for name in names.split_whitespace() {
            assert_eq!(direction_of(name), Direction::Minimize, "{name}");
        }
    }
}
