"""The Python front door. `top_level/winnow` is installed as `winnow`, and names what is public."""
