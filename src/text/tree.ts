export interface TreeNode {
  label: string;
  children?: readonly TreeNode[];
}

export function drawTree(nodes: readonly TreeNode[], indent: string = ''): string[] {
  return nodes.flatMap(({ label, children = [] }, index) => {
    const last = index === nodes.length - 1;
    return [
      `${indent}${last ? '└─' : '├─'} ${label}`,
      ...drawTree(children, indent + (last ? '   ' : '│  ')),
    ];
  });
}
