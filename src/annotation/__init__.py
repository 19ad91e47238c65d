"""Lemmatize users' files: model selection, output writers, review sheets and corrections."""
