from feedscrape.cli.main import main

main()
