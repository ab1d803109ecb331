from unity_core.config.options.option import Option

OPTIONS: dict[str, Option] = {}
