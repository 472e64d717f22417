"""The fitted weights of each forecaster's prior, as `Prior.parse` reads them."""
