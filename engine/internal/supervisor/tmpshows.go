package supervisor

// Shows is temporary.
func Shows(path string) bool { return isSystem(path) }
