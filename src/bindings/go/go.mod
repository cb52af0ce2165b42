module seepient

go 1.25
