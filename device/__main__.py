from device.commands import main

main(prog_name="palmlatch")
