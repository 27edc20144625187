from citewatch.cli import main

main()
