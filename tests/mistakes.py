"""A typical mistake for each exercise: a piece of its solution, and what a student might write."""

MISTAKES = {
    "hm2_logistic_regression": {
        "standardise": ("reference.", "rows."),
        "objective": ("-margins", "margins"),
        "gradient": (" / len(y)", ""),
        "sgd_epoch": ("w - step", "w + step"),
        "svrg_round": (" + full", ""),
    },
    "hm4_cnn": {
        "one_hot": ("[labels]", "[labels].T"),
        "normalised": ("batch_norm()(layer(x))", "layer(batch_norm()(x))"),
        "whitening": ("np.sqrt(variances + epsilon)", "(variances + epsilon)"),
        "orthogonalise": ("gram @ gram", "gram * gram"),
        "confusion": (
            "one_hot(truth).T @ one_hot(predicted)",
            "one_hot(predicted).T @ one_hot(truth)",
        ),
    },
    "hm5_seq2seq": {
        "hold_out": ("pair[0] not in held", "pair not in held.items()"),
        "masked_loss": ("ops.sum(losses * real) / ops.sum(real)", "ops.mean(losses * real)"),
        "bleu": (" & ", " | "),
        "attend": (" / memory.shape[-1] ** 0.5", ""),
        "sample": ("log_p / temperature", "log_p * temperature"),
    },
    "bonus1_parallel_optimization": {
        "combine": ("shares(shards) @ np.array(vectors)", "np.mean(vectors, axis=0)"),
        "local_descent": (" + correction", " - correction"),
        "scaffold_round": ("(local_steps * step)", "step"),
        "mixing_matrix": ("np.maximum.outer(degrees, degrees)", "degrees[:, None]"),
        "tracking": (" - previous", ""),
    },
    "bonus2_supervised_autoencoder": {
        "fit_pca": ("[-1, -2]", "[0, 1]"),
        "dense_stack": ("widths[-1], last", 'widths[-1], "relu"'),
        "joint_loss": ("from_logits=True", "from_logits=False"),
        "grid": ("high[1], low[1]", "low[1], high[1]"),
    },
    "bonus3_turkish_diacritics": {
        "turkish_case": ('.replace("I", "ı")', ""),
        "net_gains": (" - matrix @ right", ""),
        "decide": ("zip(rules, matches(rules, x)", "zip(rules[::-1], matches(rules[::-1], x)"),
        "counts_elsewhere": (" - counts[pattern, part]", ""),
    },
    "ca0_class_imbalance": {
        "subset": ("(training[:", "(np.append(evaluation[round(count / 5) :], training)[:"),
        "recalls": ("np.bincount(truth)", "np.bincount(predicted)"),
        "class_weights": ("10 * ", ""),
        "loss_of": ("logits - weights", "logits + weights"),
        "adjusted": ("logits - ", "logits + "),
    },
    "ca1_function_upscaling": {
        "hermitian": (".conj()", ""),
        "relative_error": ("np.var(truth, axis=-1)", "np.var(truth)"),
        "fourier_features": ("torch.pi * ", "2 * torch.pi * "),
        "ridge": ("sigma**2", "sigma"),
    },
    "ca2_calibration": {
        "divergence": (
            "shares @ rel_entr(called, given).sum(axis=1)",
            "rel_entr(called, given).sum()",
        ),
        "ece": ("np.bincount(binned(p), gaps)", "gaps"),
        "sparse_layer": (" * self.mask", ""),
        "soft_divergence": (" / len(truth)", ""),
        "fit_temperature": ("tempered(p, t)", "tempered(p, 1 / t)"),
    },
    "ca3_padding": {
        "padded": ('"before": spare, "after": 0', '"before": 0, "after": spare'),
        "weights_in": ("units + 2", "units + 1"),
        "masked_max": (" * real", ""),
        "bucketed": ("rng.permutation(range(0, len(rows), size))", "range(0, len(rows), size)"),
    },
    "ca4_bert": {
        "truncated": ("len(pieces) - budget + start", "len(pieces) - budget"),
        "attention": (" / q.shape[3] ** 0.5", ""),
        "mean_pool": ("mask.sum(dim=1, keepdim=True)", "mask.shape[1]"),
        "warm_up": ("(steps - rising)", "steps"),
    },
    "gan": {
        "frechet": ("2 * root", "root"),
        "covered": ("[:, k]", "[:, k - 1]"),
        "losses": ("F.softplus(fake_logits)", "F.softplus(-fake_logits)"),
        "steepness": (".sum(dim=1).mean()", ".mean()"),
    },
    "rbm": {
        "conditionals": ("v @ m.W + m.b", "v @ m.W"),
        "free_energy": ("-v @ m.a", "v @ m.a"),
        "gibbs": ("coins(hidden_given(m, v), rng)", "hidden_given(m, v)"),
        "statistics": ("shares @ h", "h.mean(axis=0)"),
        "log_partition": (
            "free_energy(last, v) - free_energy(model, v)",
            "free_energy(last, v := gibbs(model, v, 1, rng)) - free_energy(model, v)",
        ),
    },
    "stock_music": {
        "rises": (".ffill()", ""),
        "piano_roll": ("math.ceil(", "math.floor("),
        "ngram": ("(context + alpha)", "(context + 1)"),
        "draw": ("logits / temperature", "logits * temperature"),
        "voices_above": ("k=-1", "k=0"),
    },
}
