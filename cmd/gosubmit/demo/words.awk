# The demo's mapper: prints each word of its input that is not in stop.txt.
BEGIN {
	while ((getline word < "stop.txt") > 0)
		stop[word]
}
{
	n = split(tolower($0), words, /[^a-z]+/)
	for (i = 1; i <= n; i++)
		if (words[i] != "" && !(words[i] in stop))
			print words[i]
}
