"""For each notebook, the checks that must fail when no model is trained."""

LEARNS = {
    "hm2": ["With its best step, every method cuts the gap a hundredfold"],
    "hm3": ["Training works: over 70% are right", "Each optimiser gets over 70% right"],
    "hm4": [
        "The first three models learn",
        "Every rung of the first ladder learns",
        "Every rung of the second ladder learns",
        "Both models learn from few images",
        "The final model is far better than chance",
    ],
    "hm5": [
        "The model learns",
        "Outputs share more words with their own reference than with another",
    ],
    "bonus1": ["SCAFFOLD reaches the optimum"],
    "bonus2": [
        "Training has halved the error of a grey image",
        "With labels too, it has learned to draw",
        "Every trial has learned to draw",
        "This model too has halved the error of a grey image",
    ],
    "bonus3": ["The network learns: it beats the commonest spelling"],
    "ca0": ["The network learns"],
    "ca1": ["Sines and Fourier features learn the samples", "It has learned to upscale"],
    "ca2": ["The head learns"],
    "ca3": ["The GRU learns its training reviews", "The network learns"],
    "ca4": ["The model learns"],
    "ca5": ["The policy learns", "The network learns"],
    "ca6": ["DQN learns", "REINFORCE with a baseline and PPO both learn"],
    "ca7": [
        "The autoencoder learns: its error is under four fifths of the mean image's",
        "On later normal beats, the network's error is under 90% of the mean beat's",
    ],
    "rbm": ["Our RBM beats independent pixels by three nats"],
    "gan": [
        "The generator learns",
        "The judge sees the ordered digit far more often than by chance",
    ],
    "language": [
        "Every network learns: it beats the characters' frequencies",
        "The long run learns: it beats the characters' frequencies by half a bit",
    ],
    "stock": ["Both networks learn", "The harmoniser learns"],
}
