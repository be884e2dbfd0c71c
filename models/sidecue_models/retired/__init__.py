"""The rules that told speakers apart in the first release. Sidecue does not use them.

They stay for programs that import them, by their old names under `sidecue_models.people`.
"""
