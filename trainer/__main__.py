from trainer.commands import main

main(prog_name="palmlatch-train")
