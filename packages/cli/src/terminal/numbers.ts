// Numbers for people. It imports nothing, so the inspector's page can use it too.

/** `1 record`, `1,200 records`. */
