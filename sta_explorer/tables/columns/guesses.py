from sta_explorer.tables.suggest.roles import name_words as name_words
