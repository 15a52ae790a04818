const CODES = { red: 31, green: 32, yellow: 33, cyan: 36, faint: 2 } as const;

export type Colour = keyof typeof CODES;
export type Paint = (colour: Colour, text: string) => string;

export function painter(inColour: boolean): Paint {
  return (colour, text) => (inColour ? `\u001B[${CODES[colour]}m${text}\u001B[0m` : text);
}
